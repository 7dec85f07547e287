namespace Dotflame.Decoder.NetTrace.Listing;

/// <summary>
/// The events that the runtime writes without names or fields. Names are those of its manifest.
/// A field is NAME:TYPE, and a bar stands where an earlier version of the event ends.
/// </summary>
internal static class KnownEvents
{
    private const string Clr = "ClrInstanceID:u2";
    private const string Method = "MethodID:x8 ModuleID:x8 MethodStartAddress:x8 MethodSize:u4 MethodToken:x4 MethodFlags:x4";
    private const string Names = "MethodNamespace:s MethodName:s MethodSignature:s";
    private const string BriefMethod = $"{Method} | {Clr} | ReJITID:u8";
    private const string VerboseMethod = $"{Method} {Names} | {Clr} | ReJITID:u8";
    private const string ModuleFiles = $"ModuleFlags:x4 Reserved1:u4 ModuleILPath:s ModuleNativePath:s | {Clr}";
    private const string Module = $"ModuleID:x8 AssemblyID:x8 {ModuleFiles} | ManagedPdbSignature:guid ManagedPdbAge:u4 ManagedPdbBuildPath:s NativePdbSignature:guid NativePdbAge:u4 NativePdbBuildPath:s | NativeBuildId:s";
    private const string DomainModule = $"ModuleID:x8 AssemblyID:x8 AppDomainID:x8 {ModuleFiles}";
    private const string Assembly = $"AssemblyID:x8 AppDomainID:x8 BindingID:x8 AssemblyFlags:x4 FullyQualifiedAssemblyName:s {Clr}";
    private const string AppDomain = $"AppDomainID:x8 AppDomainFlags:x4 AppDomainName:s | AppDomainIndex:u4 {Clr}";
    private const string Thread = $"ManagedThreadID:x8 AppDomainID:x8 Flags:x4 ManagedThreadIndex:u4 OSThreadID:u4 {Clr}";
    private const string NativeMap = $"MethodID:x8 ReJITID:u8 MethodExtent:u1 CountOfMapEntries:length ILOffsets:i4[] NativeOffsets:u4[] {Clr} | ILVersionID:u8";
    private const string RuntimeInformation = $"{Clr} Sku:u2 BclMajorVersion:u2 BclMinorVersion:u2 BclBuildNumber:u2 BclQfeNumber:u2 VMMajorVersion:u2 VMMinorVersion:u2 VMBuildNumber:u2 VMQfeNumber:u2 StartupFlags:x4 StartupMode:u1 CommandLine:s ComObjectGuid:guid RuntimeDllPath:s";
    private const string Workers = $"ActiveWorkerThreadCount:u4 RetiredWorkerThreadCount:u4 {Clr}";
    private const string IoThreads = $"IOThreadCount:u4 RetiredIOThreads:u4 | {Clr}";
    private const string Handler = $"EntryEIP:x8 MethodID:x8 MethodName:s {Clr}";
    private const string SampledObject = $"Address:p TypeID:p ObjectCountForTypeSample:u4 TotalSizeForTypeSample:u8 {Clr}";
    private const string Compiled = "MethodBeingCompiledNamespace:s MethodBeingCompiledName:s MethodBeingCompiledNameSignature:s";
    private const string Inlining = $"{Compiled} InlinerNamespace:s InlinerName:s InlinerNameSignature:s InlineeNamespace:s InlineeName:s InlineeNameSignature:s";
    private const string TailCall = $"{Compiled} CallerNamespace:s CallerName:s CallerNameSignature:s CalleeNamespace:s CalleeName:s CalleeNameSignature:s TailPrefix:bool";
    private const string AssemblyRequest = $"{Clr} AssemblyName:s AssemblyPath:s RequestingAssembly:s AssemblyLoadContext:s RequestingAssemblyLoadContext:s";
    private const string GenerationSizes = "SizeBefore FreeListBefore FreeObjBefore SizeAfter FreeListAfter FreeObjAfter In PinnedSurv NonePinnedSurv NewAllocation";
    private const string Checkpoint = $"{Clr} Name:s Timestamp:i8";

    /// <summary>The fields are null where they are not known.</summary>
    public static (string Name, Field[]? Fields)? Find(string provider, uint id)
    {
        string? row = provider switch
        {
            "Microsoft-Windows-DotNETRuntime" => OfRuntime(id),
            "Microsoft-Windows-DotNETRuntimeRundown" => OfRundown(id),
            "Microsoft-DotNETCore-SampleProfiler" when id == 0 => "ThreadSample Type:sampleType | RunningMicroseconds:i4",
            EventTypes.RuntimePrivate when id == 189 => "JittedMethodRichDebugInfo",
            "Microsoft-DotNETCore-EventPipe" when id == 1 => "ProcessInfo CommandLine:s | OSInformation:s | ArchInformation:s",
            _ => null,
        };
        return row?.Split(' ') is [string name, .. string[] fields] ? (name, fields.Length > 0 ? Array.ConvertAll(fields, Parse) : null) : null;
    }

    /// <summary>Before .NET 5 the metadata could not describe the array of these events.</summary>
    public static Field[] DiagnosticSourceFields { get; } =
    [
        Parse("SourceName:s"),
        Parse("EventName:s"),
        new("Arguments", new(FieldCode.Array) { Element = new(FieldCode.Object) { Fields = [Parse("Key:s"), Parse("Value:s")] } }),
    ];

    private static string? OfRuntime(uint id) => id switch
    {
        1 => $"GCStart Count:u4 Depth:u4 Reason:gcReason Type:gcType {Clr} | ClientSequenceNumber:u8",
        2 => $"GCEnd Count:u4 Depth:u4 {Clr}",
        3 => $"GCRestartEEEnd {Clr}",
        4 => $"GCHeapStats GenerationSize0:u8 TotalPromotedSize0:u8 GenerationSize1:u8 TotalPromotedSize1:u8 GenerationSize2:u8 TotalPromotedSize2:u8 GenerationSize3:u8 TotalPromotedSize3:u8 FinalizationPromotedSize:u8 FinalizationPromotedCount:u8 PinnedObjectCount:u4 SinkBlockCount:u4 GCHandleCount:u4 | {Clr} | GenerationSize4:u8 TotalPromotedSize4:u8",
        5 => $"GCCreateSegment Address:x8 Size:u8 Type:u4 | {Clr}",
        6 => $"GCFreeSegment Address:x8 | {Clr}",
        7 => $"GCRestartEEBegin {Clr}",
        8 => $"GCSuspendEEEnd {Clr}",
        9 => $"GCSuspendEEBegin Reason:suspendReason Count:i4 {Clr}",
        10 => $"GCAllocationTick AllocationAmount:u4 AllocationKind:heapKind | {Clr} | AllocationAmount64:u8 TypeID:p TypeName:s HeapIndex:u4 | Address:p | ObjectSize:u8",
        11 => $"GCCreateConcurrentThread {Clr}",
        12 => $"GCTerminateConcurrentThread {Clr}",
        13 => $"GCFinalizersEnd Count:u4 | {Clr}",
        14 => $"GCFinalizersBegin {Clr}",
        15 => "BulkType",
        16 => "GCBulkRootEdge",
        17 => "GCBulkRootConditionalWeakTableElementEdge",
        18 => "GCBulkNode",
        19 => "GCBulkEdge",
        20 => $"GCSampledObjectAllocationHigh {SampledObject}",
        21 => "GCBulkSurvivingObjectRanges",
        22 => "GCBulkMovedObjectRanges",
        23 => $"GCGenerationRange Generation:u1 RangeStart:p RangeUsedLength:u8 RangeReservedLength:u8 {Clr}",
        25 => $"GCMarkStackRoots HeapNum:u4 {Clr}",
        26 => $"GCMarkFinalizeQueueRoots HeapNum:u4 {Clr}",
        27 => $"GCMarkHandles HeapNum:u4 {Clr}",
        28 => $"GCMarkOlderGenerationRoots HeapNum:u4 {Clr}",
        29 => $"FinalizeObject TypeID:p ObjectID:p {Clr}",
        30 => $"SetGCHandle HandleID:p ObjectID:p Kind:u4 Generation:u4 AppDomainID:x8 {Clr}",
        31 => $"DestroyGCHandle HandleID:p {Clr}",
        32 => $"GCSampledObjectAllocationLow {SampledObject}",
        33 => $"PinObjectAtGCTime HandleID:p ObjectID:p ObjectSize:u8 TypeName:s {Clr}",
        35 => $"GCTriggered Reason:gcReason {Clr}",
        36 => "GCBulkRootCCW",
        37 => "GCBulkRCW",
        38 => "GCBulkRootStaticVar",
        39 => $"GCDynamicEvent Name:s DataSize:length4 Data:u1[] {Clr}",
        44 => $"IOThreadCreate {IoThreads}",
        45 => $"IOThreadTerminate {IoThreads}",
        46 => $"IOThreadRetire {IoThreads}",
        47 => $"IOThreadUnretire {IoThreads}",
        50 => $"ThreadPoolWorkerThreadStart {Workers}",
        51 => $"ThreadPoolWorkerThreadStop {Workers}",
        52 => $"ThreadPoolWorkerThreadRetirementStart {Workers}",
        53 => $"ThreadPoolWorkerThreadRetirementStop {Workers}",
        54 => $"ThreadPoolWorkerThreadAdjustmentSample Throughput:f8 {Clr}",
        55 => $"ThreadPoolWorkerThreadAdjustmentAdjustment AverageThroughput:f8 NewWorkerThreadCount:u4 Reason:poolReason {Clr}",
        56 => $"ThreadPoolWorkerThreadAdjustmentStats Duration:f8 Throughput:f8 ThreadWave:f8 ThroughputWave:f8 ThroughputErrorEstimate:f8 AverageThroughputErrorEstimate:f8 ThroughputRatio:f8 Confidence:f8 NewControlSetting:f8 NewThreadWaveMagnitude:u2 {Clr}",
        57 => $"ThreadPoolWorkerThreadWait {Workers}",
        58 => $"YieldProcessorMeasurement {Clr} NsPerYield:f8 EstablishedNsPerYield:f8",
        59 => $"ThreadPoolMinMaxThreads MinWorkerThreads:u2 MaxWorkerThreads:u2 MinIOCompletionThreads:u2 MaxIOCompletionThreads:u2 {Clr}",
        60 => $"ThreadPoolWorkingThreadCount Count:u4 {Clr}",
        61 => $"ThreadPoolEnqueue WorkID:p {Clr}",
        62 => $"ThreadPoolDequeue WorkID:p {Clr}",
        63 => $"ThreadPoolIOEnqueue NativeOverlapped:p Overlapped:p MultiDequeues:bool {Clr}",
        64 => $"ThreadPoolIODequeue NativeOverlapped:p Overlapped:p {Clr}",
        65 => $"ThreadPoolIOPack NativeOverlapped:p Overlapped:p {Clr}",
        70 => $"ThreadCreating ID:p {Clr}",
        71 => $"ThreadRunning ID:p {Clr}",
        72 => "MethodDetails",
        73 => $"TypeLoadStart TypeLoadStartID:u4 {Clr}",
        74 => $"TypeLoadStop TypeLoadStartID:u4 {Clr} LoadLevel:u2 TypeID:x8 TypeName:s",
        80 => $"ExceptionThrown | ExceptionType:s ExceptionMessage:s ExceptionEIP:p ExceptionHRESULT:x4 ExceptionFlags:x2 {Clr}",
        81 => $"ContentionStart | ContentionFlags:u1 {Clr} | LockID:p AssociatedObjectID:p LockOwnerThreadID:u8",
        82 => "CLRStackWalk",
        83 => $"AppDomainMemAllocated AppDomainID:x8 Allocated:u8 {Clr}",
        84 => $"AppDomainMemSurvived AppDomainID:x8 Survived:u8 ProcessSurvived:u8 {Clr}",
        85 => $"ThreadCreated {Thread}",
        86 => $"ThreadTerminated ManagedThreadID:x8 AppDomainID:x8 {Clr}",
        87 => $"ThreadDomainEnter ManagedThreadID:x8 AppDomainID:x8 {Clr}",
        88 => $"ILStubGenerated {Clr} ModuleID:x8 StubMethodID:x8 StubFlags:x4 ManagedInteropMethodToken:x4 ManagedInteropMethodNamespace:s ManagedInteropMethodName:s ManagedInteropMethodSignature:s NativeMethodSignature:s StubMethodSignature:s StubMethodILCode:s",
        89 => $"ILStubCacheHit {Clr} ModuleID:x8 StubMethodID:x8 ManagedInteropMethodToken:x4 ManagedInteropMethodNamespace:s ManagedInteropMethodName:s ManagedInteropMethodSignature:s",
        90 => $"ContentionLockCreated LockID:p AssociatedObjectID:p {Clr}",
        91 => $"ContentionStop ContentionFlags:u1 {Clr} | DurationNs:f8",
        141 => $"MethodLoad {BriefMethod}",
        142 => $"MethodUnload {BriefMethod}",
        143 => $"MethodLoadVerbose {VerboseMethod}",
        144 => $"MethodUnloadVerbose {VerboseMethod}",
        145 => $"MethodJittingStarted MethodID:x8 ModuleID:x8 MethodToken:x4 MethodILSize:u4 {Names} | {Clr}",
        146 => $"MethodJitMemoryAllocatedForCode MethodID:x8 ModuleID:x8 JitHotCodeRequestSize:u8 JitRODataRequestSize:u8 AllocatedSizeForJitCode:u8 JitAllocFlag:x4 {Clr}",
        151 => $"DomainModuleLoad {DomainModule}",
        152 => $"ModuleLoad {Module}",
        153 => $"ModuleUnload {Module}",
        154 => $"AssemblyLoad {Assembly}",
        155 => $"AssemblyUnload {Assembly}",
        156 => $"AppDomainLoad {AppDomain}",
        157 => $"AppDomainUnload {AppDomain}",
        158 => "ModuleRangeLoad",
        159 => $"R2RGetEntryPoint MethodID:x8 {Names} EntryPoint:x8 {Clr}",
        160 => $"R2RGetEntryPointStart MethodID:x8 {Clr}",
        185 => $"MethodJitInliningSucceeded {Inlining} {Clr}",
        186 => "MethodJitInliningFailedAnsi",
        187 => $"RuntimeInformationStart {RuntimeInformation}",
        188 => $"MethodJitTailCallSucceeded {TailCall} TailCallType:u4 {Clr}",
        189 => "MethodJitTailCallFailedAnsi",
        190 => $"MethodILToNativeMap {NativeMap}",
        191 => $"MethodJitTailCallFailed {TailCall} FailReason:s {Clr}",
        192 => $"MethodJitInliningFailed {Inlining} FailAlways:bool FailReason:s {Clr}",
        200 => $"IncreaseMemoryPressure BytesAllocated:u8 {Clr}",
        201 => $"DecreaseMemoryPressure BytesFreed:u8 {Clr}",
        202 => $"GCMarkWithType HeapNum:u4 {Clr} Type:u4 Bytes:u8",
        203 => $"GCJoin Heap:i4 JoinTime:u4 JoinType:u4 {Clr} JoinID:i4",
        204 => $"GCPerHeapHistory {Clr} FreeListAllocated:size FreeListRejected:size EndOfSegAllocated:size CondemnedAllocated:size PinnedAllocated:size PinnedAllocatedAdvance:size RunningFreeListEfficiency:u4 CondemnReasons0:x4 CondemnReasons1:x4 CompactMechanisms:x4 ExpandMechanisms:x4 HeapIndex:u4 ExtraGen0Commit:size Count:length4 Values:generation[]",
        205 => $"GCGlobalHeapHistory FinalYoungestDesired:u8 NumHeaps:i4 CondemnedGeneration:u4 Gen0ReductionCount:u4 Reason:gcReason GlobalMechanisms:x4 {Clr} | PauseMode:u4 MemoryPressure:u4 | CondemnReasons0:x4 CondemnReasons1:x4 | Count:length4 Times:u4[]",
        206 => "GenAwareBegin",
        207 => "GenAwareEnd",
        208 => "GCLOHCompact",
        209 => "GCFitBucketInfo",
        240 => "DebugIPCEventStart",
        241 => "DebugIPCEventEnd",
        242 => "DebugExceptionProcessingStart",
        243 => "DebugExceptionProcessingEnd",
        250 => $"ExceptionCatchStart {Handler}",
        251 => "ExceptionCatchStop",
        252 => $"ExceptionFinallyStart {Handler}",
        253 => "ExceptionFinallyStop",
        254 => $"ExceptionFilterStart {Handler}",
        255 => "ExceptionFilterStop",
        256 => "ExceptionThrownStop",
        260 => "CodeSymbols",
        280 => $"TieredCompilationSettings {Clr} Flags:x4",
        281 => $"TieredCompilationPause {Clr}",
        282 => $"TieredCompilationResume {Clr} NewMethodCount:u4",
        283 => $"TieredCompilationBackgroundJitStart {Clr} PendingMethodCount:u4",
        284 => $"TieredCompilationBackgroundJitStop {Clr} PendingMethodCount:u4 JittedMethodCount:u4",
        290 => $"AssemblyLoadStart {AssemblyRequest}",
        291 => $"AssemblyLoadStop {AssemblyRequest} Success:bool ResultAssemblyName:s ResultAssemblyPath:s Cached:bool",
        292 => $"ResolutionAttempted {Clr} AssemblyName:s Stage:u2 AssemblyLoadContext:s Result:u2 ResultAssemblyName:s ResultAssemblyPath:s ErrorMessage:s",
        293 => "AssemblyLoadContextResolvingHandlerInvoked",
        294 => "AppDomainAssemblyResolveHandlerInvoked",
        295 => "AssemblyLoadFromResolveHandlerInvoked",
        296 => $"KnownPathProbed {Clr} FilePath:s Source:u2 Result:x4",
        297 => "JitInstrumentationData",
        298 => "JitInstrumentationDataVerbose",
        300 => $"ExecutionCheckpoint {Checkpoint}",
        301 => $"WaitHandleWaitStart WaitSource:u1 AssociatedObjectID:p {Clr}",
        302 => $"WaitHandleWaitStop {Clr}",
        303 => $"AllocationSampled AllocationKind:heapKind {Clr} TypeID:p TypeName:s Address:p ObjectSize:u8 SampledByteOffset:u8",
        _ => null,
    };

    private static string? OfRundown(uint id) => id switch
    {
        10 => $"GCSettingsRundown HardLimit:u8 LOHThreshold:u8 PhysicalMemoryConfig:u8 Gen0MinBudgetConfig:u8 Gen0MaxBudgetConfig:u8 HighMemPercentConfig:u4 BitSettings:x4 {Clr}",
        141 => $"MethodDCStart {BriefMethod}",
        142 => $"MethodDCEnd {BriefMethod}",
        143 => $"MethodDCStartVerbose {VerboseMethod}",
        144 => $"MethodDCEndVerbose {VerboseMethod}",
        145 => $"DCStartComplete | {Clr}",
        146 => $"DCEndComplete | {Clr}",
        147 => $"DCStartInit | {Clr}",
        148 => $"DCEndInit | {Clr}",
        149 => $"MethodDCStartILToNativeMap {NativeMap}",
        150 => $"MethodDCEndILToNativeMap {NativeMap}",
        151 => $"DomainModuleDCStart {DomainModule}",
        152 => $"DomainModuleDCEnd {DomainModule}",
        153 => $"ModuleDCStart {Module}",
        154 => $"ModuleDCEnd {Module}",
        155 => $"AssemblyDCStart {Assembly}",
        156 => $"AssemblyDCEnd {Assembly}",
        157 => $"AppDomainDCStart {AppDomain}",
        158 => $"AppDomainDCEnd {AppDomain}",
        159 => $"ThreadDC {Thread}",
        160 => "ModuleRangeDCStart",
        161 => "ModuleRangeDCEnd",
        187 => $"RuntimeInformationDCStart {RuntimeInformation}",
        280 => $"TieredCompilationSettingsDCStart {Clr} Flags:x4",
        300 => $"ExecutionCheckpointDCEnd {Checkpoint}",
        _ => null,
    };

    private static Field Parse(string field) => field.Split(':') is [string name, string type] ? new(name, TypeOf(type)) : new("", new(FieldCode.VersionEnd));

    private static FieldType TypeOf(string type) => type switch
    {
        [.. string element, '[', ']'] => new(FieldCode.SizedArray) { Element = TypeOf(element) },
        ['x', char width] => TypeOf($"u{width}") with { IsHex = true },
        "length" => new(FieldCode.UInt16) { IsLength = true },
        "length4" => new(FieldCode.UInt32) { IsLength = true },
        "u1" => new(FieldCode.Byte),
        "u2" => new(FieldCode.UInt16),
        "u4" => new(FieldCode.UInt32),
        "u8" => new(FieldCode.UInt64),
        "i4" => new(FieldCode.Int32),
        "i8" => new(FieldCode.Int64),
        "f8" => new(FieldCode.Double),
        "s" => new(FieldCode.Text),
        "p" => new(FieldCode.Pointer) { IsHex = true },
        "size" => new(FieldCode.Pointer),
        "generation" => new(FieldCode.Object) { Fields = Array.ConvertAll(GenerationSizes.Split(' '), name => Parse(name + ":size")) },
        "bool" => new(FieldCode.Boolean32),
        "guid" => new(FieldCode.Guid),
        "sampleType" => Named("Error External Managed"),
        "heapKind" => Named("Small Large Pinned"),
        "gcType" => Named("NonConcurrentGC BackgroundGC ForegroundGC"),
        "gcReason" => Named("AllocSmall Induced LowMemory Empty AllocLarge OutOfSpaceSOH OutOfSpaceLOH InducedNotForced Internal InducedLowMemory InducedCompacting LowMemoryHost PMFullGC LowMemoryHostBlocking"),
        "suspendReason" => Named("SuspendOther SuspendForGC SuspendForAppDomainShutdown SuspendForCodePitching SuspendForShutdown SuspendForDebugger SuspendForGCPrep SuspendForDebuggerSweep"),
        "poolReason" => Named("Warmup Initializing RandomMove ClimbingMove ChangePoint Stabilizing Starvation ThreadTimedOut CooperativeBlocking"),
        _ => throw new ArgumentException($"No field has the type {type}."),
    };

    private static FieldType Named(string names) => new(FieldCode.UInt32) { ValueNames = names.Split(' ') };
}
