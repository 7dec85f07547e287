using System.Collections.Concurrent;
using System.Net.Sockets;

namespace Cases.Development;

internal sealed class BasketSessions : ServiceCase
{
    public override Truth Truth => new(
        "Each request reads its session from a remote store with a synchronous socket call: blocking I/O.",
        ["SessionStore.Load", "StoreConnection.Ask", "BasketSessions.Map"],
        "starv");

    public override Load[] Loads => [new("/basket/a81f", Clients: 4)];

    protected override void Map(WebApplication app)
    {
        var sessions = new SessionStore();
        app.MapGet("/basket/{id}", (string id) =>
        {
            string session;
            using (Cause.Time())
            {
                session = sessions.Load(id);
            }
            return new { Id = id, Items = session.Split(' ') };
        });
    }
}

internal sealed class SessionStore
{
    private readonly ConcurrentBag<StoreConnection> idle = [];

    public string Load(string id)
    {
        StoreConnection connection = idle.TryTake(out StoreConnection? pooled) ? pooled : new StoreConnection();
        string session = connection.Ask($"15 get session:{id}");
        idle.Add(connection);
        return session;
    }
}

internal sealed class StoreConnection
{
    private readonly StreamReader reader;
    private readonly StreamWriter writer;

    public StoreConnection()
    {
        var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        socket.Connect(Dependencies.Lines);
        var stream = new NetworkStream(socket, ownsSocket: true);
        reader = new StreamReader(stream);
        writer = new StreamWriter(stream) { AutoFlush = true };
    }

    public string Ask(string command)
    {
        writer.WriteLine(command);
        return reader.ReadLine() ?? throw new IOException("The store closed the connection.");
    }
}
