using System.Diagnostics.Tracing;
using Dotflame.Decoder.NetTrace.Spans;

namespace Dotflame.Decoder.Tests;

/// <summary>Against the ids that this runtime makes.</summary>
public sealed class ActivityPathTests
{
    [Fact]
    public void EveryIdLeadsToItsParentOrOnceItOverflowsToAnAncestor()
    {
        using var steps = new Steps();
        using var listener = new Listener();
        listener.EnableEvents(steps, EventLevel.Informational);
        steps.StepStart();
        ActivityPath root = Current();
        Assert.False(root.IsEmpty);
        bool losesNumbers = false;
        ActivityPath ParentOf(ActivityPath id) => id.Parent(losesNumbers);
        // Numbers of every width but the widest, each starting in both halves of a byte.
        for (int level = 0; level < 2; level++)
        {
            ActivityPath parent = Current();
            for (int child = 0; child < 66_000; child++)
            {
                steps.StepStart();
                ActivityPath own = Current();
                losesNumbers |= own.EndsInLostNumber;
                steps.StepStart();
                Assert.True(ParentOf(own) == parent && ParentOf(Current()) == own, $"child {child} at level {level}: {parent.Head:x16}, {own.Head:x16}, {Current().Head:x16}");
                steps.StepStop();
                steps.StepStop();
            }
            steps.StepStart();
            steps.StepStart();
        }
        var ancestors = new HashSet<ActivityPath> { root, Current(), ParentOf(Current()), ParentOf(ParentOf(Current())), ParentOf(ParentOf(ParentOf(Current()))) };
        for (int depth = 0; depth < 40; depth++)
        {
            steps.StepStart();
            Assert.Contains(ParentOf(Current()), ancestors);
            // Where the path overflows depends on how many activities other tests have started.
            Assert.True(ancestors.Add(Current()) || Current().HasLostNumber, $"depth {depth} repeats an id");
        }
    }

    [Fact]
    public void AnyOtherGuidIsNoId() => Assert.All([Guid.Empty, new Guid("3f2504e0-4f89-11d3-9a0c-0305e82c3301")], id => Assert.Equal(default, ActivityPath.Of(id)));

    private static ActivityPath Current() => ActivityPath.Of(EventSource.CurrentThreadActivityId);

    [EventSource(Name = "Dotflame-Tests-Steps")]
    private sealed class Steps : EventSource
    {
        [Event(1, ActivityOptions = EventActivityOptions.Recursive)]
        public void StepStart() => WriteEvent(1);

        [Event(2)]
        public void StepStop() => WriteEvent(2);
    }

    private sealed class Listener : EventListener
    {
        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "System.Threading.Tasks.TplEventSource")
            {
                EnableEvents(source, EventLevel.Informational, (EventKeywords)0x80);
            }
        }
    }
}
