using Microsoft.Data.Sqlite;
using Microsoft.EntityFrameworkCore;

namespace Cases.Remedies;

internal sealed class CommitEachRow : Worker
{
    private readonly Lazy<SqliteConnection> connection = new(() => new SqliteConnection($"Data Source={Remedy.NewFile()}"));

    public override Truth Truth => new("Each row is a transaction of its own.", ["CommitEachRow.Execute"]);

    protected override void Run()
    {
        connection.Value.Open();
        Execute("create table visits(id integer primary key, page integer)");
        base.Run();
    }

    protected override void Step(int number)
    {
        using SqliteTransaction? transaction = Remedy.IsFollowed ? connection.Value.BeginTransaction() : null;
        for (int row = 0; row < 20; row++)
        {
            Execute($"replace into visits values({row}, {number})");
        }
        transaction?.Commit();
    }

    private void Execute(string statement)
    {
        using SqliteCommand command = connection.Value.CreateCommand();
        command.CommandText = statement;
        command.ExecuteNonQuery();
    }
}

internal sealed class FlushEachLine : Worker
{
    private readonly Lazy<FileStream> journal = new(() => File.Create(Remedy.NewFile()));

    public override Truth Truth => new("A journal is flushed to the disk after each line.", ["FlushEachLine.Step"]);

    protected override void Step(int number)
    {
        journal.Value.Position = 0;
        for (int line = 1; line <= 20; line++)
        {
            journal.Value.Write("a line of the journal\n"u8);
            if (!Remedy.IsFollowed || line == 20)
            {
                journal.Value.Flush(flushToDisk: true);
            }
        }
    }
}

internal sealed class TrackEverything : Worker
{
    private readonly Lazy<Archive> archive = new(() => new Archive());

    public override Truth Truth => new("Each save compares all that the context has ever saved.", ["TrackEverything.Step"]);

    protected override void Run()
    {
        archive.Value.Database.OpenConnection();
        archive.Value.Database.EnsureCreated();
        archive.Value.AddRange(Enumerable.Range(0, 3000).Select(number => new Parcel { Label = $"parcel {number}" }));
        base.Run();
    }

    protected override void Step(int number)
    {
        archive.Value.Add(new Parcel { Label = $"parcel {number}" });
        archive.Value.SaveChanges();
        if (Remedy.IsFollowed)
        {
            archive.Value.ChangeTracker.Clear();
        }
    }

    private sealed class Parcel
    {
        public int Id { get; set; }
        public required string Label { get; set; }
    }

    private sealed class Archive : DbContext
    {
        protected override void OnConfiguring(DbContextOptionsBuilder options) => options.UseSqlite("Data Source=:memory:");

        protected override void OnModelCreating(ModelBuilder model) => model.Entity<Parcel>();
    }
}
