import { Database, type Schema } from '@aviso/postgres';
import { readAddresses } from '../servers/addresses';

/** Connects for the length of `work`. */
export async function withDatabase<Result>(
  entities: Schema['entities'],
  work: (database: Database) => Promise<Result>,
): Promise<Result> {
  const database = await Database.connect(readAddresses().databaseUrl, [{ migrations: [], entities }]);
  return work(database).finally(() => database.close());
}
