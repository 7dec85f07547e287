namespace Cases.Hosting;

/// <summary>Asks the harness for clients that each send a GET, read the answer, pause and start again.</summary>
internal sealed record Load(string Path, int Clients, int PauseMs = 0);
