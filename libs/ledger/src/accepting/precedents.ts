import { createHash } from 'node:crypto';
import { realmKey } from '@aviso/contracts';
import { type Session, statement } from '@aviso/database';
import type { LockedFeeds } from '../feeds';
import type { NewEvent } from './event';

type Field = 'id' | 'idempotency_key';

interface Handle {
  readonly handle: string;
  readonly field: Field;
  readonly value: string;
}

/** An earlier event: its id, and whether another says the same. */
interface Precedent {
  readonly id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly digest: () => Buffer;
}

const COLUMNS = 'event.id, event.type, event.subject, sha256(event.data) AS digest';

const READ_PRECEDENTS = statement<{
  handle: string;
  id: string;
  type: string;
  subject: string | null;
  digest: Buffer;
}>(
  'read-precedents',
  `WITH given AS (SELECT * FROM json_to_recordset($1) AS given (handle text, "feedId" bigint, field text, value text))
   SELECT handle, found.* FROM given, LATERAL (
     SELECT ${COLUMNS} FROM ledger.events event WHERE id = value AND feed_id = "feedId" LIMIT 1
   ) found WHERE field = 'id'
   UNION ALL
   SELECT handle, found.* FROM given, LATERAL (
     SELECT ${COLUMNS} FROM ledger.events event WHERE idempotency_key = value AND feed_id = "feedId" LIMIT 1
   ) found WHERE field = 'idempotency_key'`,
);

/** The names by which an event can be recognised when it comes again. */
function handlesOf(event: NewEvent): Handle[] {
  const handles: Handle[] = [];
  const add = (field: Field, value: string | undefined): void => {
    if (value !== undefined) handles.push({ handle: `${realmKey(event)}/${field}/${value}`, field, value });
  };
  add('idempotency_key', event.idempotencyKey);
  add('id', event.id);
  return handles;
}

const digestOf = (data: Buffer): Buffer => createHash('sha256').update(data).digest();

function asPrecedent({ type, subject, data }: NewEvent, id: string): Precedent {
  return { id, type, subject: subject ?? null, digest: () => digestOf(data) };
}

function saysTheSame(precedent: Precedent, event: NewEvent): boolean {
  return (
    precedent.type === event.type &&
    precedent.subject === (event.subject ?? null) &&
    precedent.digest().equals(digestOf(event.data))
  );
}

/** The stored events that a batch repeats, and then the batch's own as they are placed. Read under the feeds' locks. */
export class Precedents {
  private constructor(private readonly byHandle: Map<string, Precedent>) {}

  static async read(session: Session, events: readonly NewEvent[], feeds: LockedFeeds): Promise<Precedents> {
    const wanted = events.flatMap((event) =>
      handlesOf(event).map(({ handle, field, value }) => ({
        handle,
        field,
        value,
        feedId: feeds.of(event).id,
      })),
    );
    const rows = wanted.length > 0 ? await session.run(READ_PRECEDENTS, [JSON.stringify(wanted)]) : [];
    return new Precedents(new Map(rows.map((row) => [row.handle, { ...row, digest: () => row.digest }])));
  }

  /** The first of these events that contradicts a precedent, or an event before it in the list. */
  firstConflict(events: readonly NewEvent[]): { index: number; field: Field } | undefined {
    const earlier = new Map<string, Precedent>();
    for (const [index, event] of events.entries()) {
      for (const { handle, field } of handlesOf(event)) {
        const precedent = this.byHandle.get(handle) ?? earlier.get(handle);
        if (!precedent) earlier.set(handle, asPrecedent(event, ''));
        else if (!saysTheSame(precedent, event)) return { index, field };
      }
    }
    return undefined;
  }

  idOf(event: NewEvent): string | undefined {
    return handlesOf(event)
      .map(({ handle }) => this.byHandle.get(handle)?.id)
      .find((id) => id !== undefined);
  }

  add(event: NewEvent, id: string): void {
    for (const { handle } of handlesOf(event)) this.byHandle.set(handle, asPrecedent(event, id));
  }
}
