import { Role, type FrameRule } from '../frame-roles.ts';

/** SQL Server's native network layer. Its class has no namespace in .NET Framework. */
const sniReads = 'SNINativeMethodWrapper.SNIReadSync* SNINativeMethodWrapper.SNIOpenSync*';

/**
 * Database drivers. All of a driver's frames tell what a wait below them is, whichever the JIT has left. Checked against
 * the assemblies of Microsoft.Data.SqlClient 5.2 and EF Core 9, and published stacks of .NET Framework's SqlClient.
 * Later versions of SqlClient have the wrapper in SniNativeWrapper.cs.
 */
export const databaseRules: FrameRule[] = [
  [
    Role.database,
    'System.Data.',
    `SqlClient.* Odbc.* OleDb.* OracleClient.* SQLite.* ProviderBase.* Common.DbCommand.* Common.DbConnection.*
     Common.DbDataReader.* Common.DbDataAdapter.* Entity.Core.EntityClient.* Entity.Infrastructure.Interception.*`,
  ],
  [Role.database, 'Microsoft.Data.', 'SqlClient.* Sqlite.* ProviderBase.*'],
  [
    Role.database,
    'Microsoft.EntityFrameworkCore.',
    `Storage.RelationalCommand.* Storage.RelationalConnection.* Storage.RelationalDataReader.*
     Storage.RelationalTransaction.* RelationalDatabaseFacadeExtensions.ExecuteSql*
     Query.Internal.*QueryingEnumerable+* Update.ReaderModificationCommandBatch.Execute*
     Update.Internal.BatchExecutor.*`,
  ],
  [
    Role.database,
    '',
    `Npgsql.* MySqlConnector.* MySql.Data.* Oracle.ManagedDataAccess.* Oracle.DataAccess.* OracleInternal.* IBM.Data.*
     FirebirdSql.Data.* SQLitePCL.* Dapper.SqlMapper.* NHibernate.AdoNet.* MongoDB.Driver.* StackExchange.Redis.*`,
  ],

  [Role.wait | Role.database, '', sniReads],
  ...['System.Data.SqlClient.', 'Microsoft.Data.SqlClient.'].flatMap((start): FrameRule[] => [
    [Role.wait, start, sniReads],
    [Role.waitAtLeaf, start, 'TdsParserStateObject.ReadSniSyncOverAsync TdsParserStateObjectNative.ReadSyncOverAsync'],
  ]),
  [Role.wait, 'Microsoft.Data.SqlClient.', 'SniNativeWrapper.SniReadSync* SniNativeWrapper.SniOpenSync*'],
  [Role.waitAtLeaf, 'System.Data.', 'Common.UnsafeNativeMethods.SQLExec* Common.UnsafeNativeMethods.SQLFetch'],
  [Role.waitAtLeaf, 'Interop+Odbc.', 'SQLExec* SQLFetch'],
];
