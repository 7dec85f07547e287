namespace Dotflame.Decoder.Input;

/// <summary>Where a payload can be read again, by the offset that came with its event.</summary>
internal interface IByteSource
{
    byte[] Read(long offset, long length);
}
