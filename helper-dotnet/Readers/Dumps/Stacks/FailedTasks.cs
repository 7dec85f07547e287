using Microsoft.Diagnostics.Runtime;
using Microsoft.Diagnostics.Runtime.Interfaces;

namespace Dotflame.Decoder.Stacks;

/// <summary>Finds work that ended with an exception, and so is on no stack: a task whose exception nobody has looked at, or a BackgroundService.</summary>
internal sealed class FailedTasks
{
    private const string Holder = "System.Threading.Tasks.TaskExceptionHolder";
    private const int MostTasks = 1000, MostFrames = 200;

    private readonly List<(ClrException Error, string? Service)> found = [];

    public static bool IsWanted(ClrType? type) => type is not null && (type.Name is Holder or "Microsoft.Extensions.Hosting.BackgroundService" || IsWanted(type.BaseType));

    public void Add(ClrObject owner)
    {
        // The host awaits its services, which marks their exceptions as seen.
        IClrValue? holder = !owner.Is(Holder) ? owner.Get("_executeTask").Get("m_contingentProperties").Get("m_exceptionsHolder")
            : owner.Number<bool>("m_isHandled") == false && found.Count < MostTasks ? owner : null;
        if (holder.Get("m_faultExceptions").Get("_items") is ClrObject items && items.EnumerateReferences().FirstOrDefault().Get("_exception") is ClrObject { IsException: true } error)
        {
            found.Add((error.AsException()!, owner.Is(Holder) ? null : owner.Type!.Name));
        }
    }

    public List<FailedTask> Describe(FrameNames names, StackPlaces places) =>
    [
        .. found.Select(each => (each.Error.Type.Name, each.Error.Address, each.Service, Frames: each.Error.EnumerateExceptionStackTrace().Where(frame => frame.Method is not null).Take(MostFrames).ToArray()))
            .GroupBy(each => (each.Name, each.Service, string.Join(' ', each.Frames.Select(frame => frame.Method!.MethodDesc))))
            .Select(alike => new FailedTask(alike.Count(), alike.Key.Name ?? "?", alike.Key.Service, $"0x{alike.First().Address:x}")
            {
                Frames = [.. alike.First().Frames.Select(frame => names.Of(frame.Method!))],
                Place = places.Of(alike.First().Frames, back: 0),
            }),
    ];
}
