using Grpc.Core;
using Microsoft.AspNetCore.Builder;

namespace Calls;

internal static partial class Program
{
    private static void MapGrpc(WebApplication app)
    {
        app.MapGrpcService<Shipping>();
        foreach (StatusCode status in new[] { StatusCode.OK, StatusCode.NotFound, StatusCode.Internal })
        {
            Visits.Add((_, address) => Client.SendAsync(new HttpRequestMessage(HttpMethod.Post, $"{address}/shop.v1.Shipping/Track")
            {
                Version = new Version(2, 0),
                VersionPolicy = HttpVersionPolicy.RequestVersionExact,
                Content = new ByteArrayContent([0, 0, 0, 0, 1, (byte)status]) { Headers = { ContentType = new("application/grpc") } },
            }));
        }
    }
}

/// <summary>Answers with the status that its one-byte message names.</summary>
[BindServiceMethod(typeof(Shipping), nameof(Bind))]
public class Shipping
{
    private static readonly Marshaller<byte[]> Bytes = Marshallers.Create(bytes => bytes, bytes => bytes);

    public static void Bind(ServiceBinderBase binder, Shipping? service) =>
        binder.AddMethod(new Method<byte[], byte[]>(MethodType.Unary, "shop.v1.Shipping", nameof(Track), Bytes, Bytes), (UnaryServerMethod<byte[], byte[]>?)null);

    public virtual Task<byte[]> Track(byte[] message, ServerCallContext context) =>
        message[0] == 0 ? Task.FromResult(message) : throw new RpcException(new Status((StatusCode)message[0], Program.Secret));
}
