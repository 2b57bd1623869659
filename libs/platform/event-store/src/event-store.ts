import { type Session, type Statement, statement } from '@aviso/postgres';
import type { EventSchema } from './event-schema';
import type { DomainEvent, Recorded } from './events';

export interface Append<Event> {
  readonly streamId: string;
  /** The tenant that the stream belongs to. Its streams are found by this when it is erased. */
  readonly owner: string;
  /** The version that the events were decided on; 0 for a new stream. */
  readonly expectedVersion: number;
  readonly actor: string;
  readonly events: readonly Event[];
}

export interface StreamRange {
  readonly afterVersion?: number;
  readonly limit?: number;
}

/** The stream was not at the expected version. Roll the transaction back, since some of the events may have been stored. */
export class VersionConflict extends Error {
  constructor({ streamId, expectedVersion }: Append<unknown>) {
    super(`Stream ${streamId} is not at version ${expectedVersion}.`);
  }
}

const RECORDED = 'type, data, version, schema_version AS "schemaVersion", actor, recorded_at AS "recordedAt"';

/**
 * Streams of events in one table: `(stream_id, version, owner, type, schema_version, data jsonb, actor, recorded_at)`,
 * keyed by the first two. Every call joins its caller's transaction, so projections commit with their events.
 */
export class EventStore<Event extends DomainEvent> {
  private readonly insert: Statement<Recorded<DomainEvent>>;
  private readonly select: Statement<Recorded<DomainEvent>>;
  private readonly selectLast: Statement<{ version: number | null }>;
  private readonly selectOwners: Statement<{ owner: string }>;
  private readonly selectStreams: Statement<{ stream_id: string }>;
  private readonly delete: Statement<never>;
  private readonly schema: EventSchema;

  constructor({ table, schema }: { table: string; schema: EventSchema }) {
    this.schema = schema;
    // A writer that expects too low a version collides with the primary key. One that expects too high a version, as
    // after the stream was erased, fails the condition. Either way fewer rows come back than were given.
    this.insert = statement(
      `${table}:append`,
      `WITH appended AS (
         INSERT INTO ${table} (stream_id, version, owner, type, schema_version, data, actor, recorded_at)
         SELECT $1::text, $2::integer + rank, $3, event->>'type', $4, event->'data', $5,
                date_trunc('milliseconds', statement_timestamp())
         FROM jsonb_array_elements($6) WITH ORDINALITY AS given (event, rank)
         WHERE $2 = 0 OR EXISTS (SELECT FROM ${table} WHERE stream_id = $1 AND version = $2)
         ON CONFLICT DO NOTHING
         RETURNING ${RECORDED}
       )
       SELECT * FROM appended ORDER BY version`,
    );
    this.select = statement(
      `${table}:read`,
      `SELECT ${RECORDED} FROM ${table} WHERE stream_id = $1 AND version > $2 ORDER BY version LIMIT $3`,
    );
    this.selectLast = statement(
      `${table}:last`,
      `SELECT max(version) AS version FROM ${table} WHERE stream_id = $1`,
    );
    this.selectOwners = statement(`${table}:owners`, `SELECT DISTINCT owner FROM ${table} WHERE version = 1`);
    this.selectStreams = statement(
      `${table}:streams`,
      `SELECT stream_id FROM ${table} WHERE owner = $1 AND version = 1`,
    );
    this.delete = statement(`${table}:erase`, `DELETE FROM ${table} WHERE stream_id = ANY ($1::text[])`);
  }

  /** @throws VersionConflict */
  async append(transaction: Session, append: Append<Event>): Promise<Recorded<Event>[]> {
    const { streamId, expectedVersion, owner, actor, events } = append;
    const written = JSON.stringify(events.map((event) => this.schema.toWritten(event)));
    const values = [streamId, expectedVersion, owner, this.schema.writtenVersion, actor, written];
    const stored = await transaction.run(this.insert, values);
    if (stored.length < events.length) throw new VersionConflict(append);
    return stored.map((event) => this.upcast(streamId, event));
  }

  /** Gives events oldest first, in their latest shape. It throws at a schema version that this release does not know. */
  async read(
    session: Session,
    streamId: string,
    { afterVersion = 0, limit }: StreamRange = {},
  ): Promise<Recorded<Event>[]> {
    const stored = await session.run(this.select, [streamId, afterVersion, limit]);
    return stored.map((event) => this.upcast(streamId, event));
  }

  /** The version of a stream's newest event, or 0 if it has none. */
  async lastVersion(session: Session, streamId: string): Promise<number> {
    const [row] = await session.run(this.selectLast, [streamId]);
    return row?.version ?? 0;
  }

  async owners(session: Session): Promise<string[]> {
    return (await session.run(this.selectOwners)).map((row) => row.owner);
  }

  async streamIds(session: Session, owner: string): Promise<string[]> {
    return (await session.run(this.selectStreams, [owner])).map((row) => row.stream_id);
  }

  /** Nothing else ever removes or changes an event. This exists because a tenant may demand that its data be erased. */
  async erase(session: Session, streamIds: readonly string[]): Promise<void> {
    await session.run(this.delete, [streamIds]);
  }

  private upcast(streamId: string, stored: Recorded<DomainEvent>): Recorded<Event> {
    if (stored.schemaVersion > this.schema.latestVersion) {
      throw new Error(`Stream ${streamId} holds events that a later release wrote.`);
    }
    return { ...stored, ...this.schema.toLatest(stored, stored.schemaVersion) } as Recorded<Event>;
  }
}
