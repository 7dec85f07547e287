namespace Cases.HeldOut;

internal sealed class LeaderboardApi : ServiceCase
{
    public override Truth Truth => new(
        "Every player is sorted on each request, to find the rank of one.",
        ["Leaderboard.RankOf", "LeaderboardApi.Map"],
        Truth.GcPressure);

    public override Load[] Loads => [new("/players/1234/rank", Clients: 2), new("/players/77", Clients: 1, PauseMs: 100)];

    protected override void Map(WebApplication app)
    {
        var random = new Random(5);
        Player[] players = [.. Enumerable.Range(0, 25_000).Select(id => new Player(id, $"player{id}", random.Next(1_000_000)))];
        var leaderboard = new Leaderboard(players);
        app.MapGet("/players/{id}", (int id) => players[id]);
        app.MapGet("/players/{id}/rank", (int id) =>
        {
            int rank;
            using (Cause.Time())
            {
                rank = leaderboard.RankOf(id);
            }
            return new { players[id].Name, Rank = rank };
        });
    }
}

internal sealed record Player(int Id, string Name, int Score);

internal sealed class Leaderboard(Player[] players)
{
    public int RankOf(int id) =>
        players.OrderByDescending(player => player.Score).ThenBy(player => player.Name).ToList().FindIndex(player => player.Id == id) + 1;
}
