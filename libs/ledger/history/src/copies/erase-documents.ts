import { estadoOf } from '@aviso/contracts';
import {
  documentKey,
  documentOfKey,
  firstInLine,
  type Line,
  lockLines,
  storedPayloadOf,
  unpackPayload,
} from '@aviso/ledger-core';
import { type Transaction, unprepared } from '@aviso/postgres';
import { type CopyErasure, erasureOf } from './copy-erasure';

/** A step looks at this many documents, and erases this many at most. */
const WINDOW = 2_000;
const CHUNK = 250;

/** A document of a deleted tenant, in its partner's feed. */
export interface ErasedDocument {
  readonly subject: string;
  readonly erasure: CopyErasure;
}

const GIVEN = `json_to_recordset($2) AS given (key text, subject text, origin text, through bigint)`;

const LIST_DOCUMENTS = unprepared<{ key: string; position: number }>(
  `SELECT subject AS key, position::float8 FROM ledger.subjects WHERE feed_id = $1 AND subject > $2 ORDER BY subject LIMIT ${WINDOW}`,
);

const MOVE_ON = unprepared(
  'UPDATE ledger.copy_erasures SET document = greatest(document, $3) WHERE feed_id = $1 AND id = ANY ($2::bigint[])',
);

/** A segment is found by its last position, which may lie far beyond the span. */
const GO_TO_SEGMENTS = unprepared(
  `UPDATE ledger.copy_erasures SET stage = 'segments', document = '', position = ${Number.MAX_SAFE_INTEGER}
   WHERE feed_id = $1 AND id = ANY ($2::bigint[])`,
);

const DELETE_STATES = unprepared<{ key: string }>(
  `DELETE FROM ledger.subjects WHERE ctid = ANY (ARRAY(
     SELECT (SELECT ctid FROM ledger.subjects WHERE feed_id = $1 AND subject = given.key AND position <= through FOR UPDATE)
     FROM ${GIVEN}
   )) RETURNING subject AS key`,
);

/** The latest later copy of each document. Only a tenant that was made again has any, and it then has a span again too. */
const FIND_SUCCESSORS = unprepared<{ key: string; position: number; occurredAt: Date; data: Buffer }>(
  `SELECT key, position::float8, occurred_at AS "occurredAt", data FROM ${GIVEN}, LATERAL (
     SELECT * FROM (
       SELECT position, occurred_at, ${storedPayloadOf('events')} AS data FROM ledger.events
       WHERE subject = given.subject AND feed_id = $1 AND origin_tenant_id = origin
         AND EXISTS (SELECT FROM ledger.copy_spans WHERE feed_id = $1 AND origin_tenant_id = origin) OFFSET 0
     ) own WHERE position > through ORDER BY occurred_at DESC, position DESC LIMIT 1
   ) latest`,
);

const ADD_STATE = unprepared(
  'INSERT INTO ledger.subjects (feed_id, subject, position, occurred_at, estado) VALUES ($1, $2, $3, $4, upper($5))',
);

/** It steps from one endpoint to the next through the primary key. Lines outlive their endpoints. */
const LIST_ORDERED_ENDPOINTS = unprepared<{ endpointId: string }>(
  `WITH RECURSIVE ordered AS (
     (SELECT endpoint_id FROM ledger.lines WHERE feed_id = $1 ORDER BY endpoint_id LIMIT 1)
     UNION ALL
     SELECT next.* FROM ordered, LATERAL (
       SELECT endpoint_id FROM ledger.lines WHERE feed_id = $1 AND endpoint_id > ordered.endpoint_id ORDER BY endpoint_id LIMIT 1
     ) next
   ) SELECT endpoint_id AS "endpointId" FROM ordered`,
);

const DELETE_IDLE_LINES = unprepared(
  `DELETE FROM ledger.lines WHERE ctid = ANY (ARRAY(
     SELECT (SELECT ctid FROM ledger.lines WHERE feed_id = $1 AND endpoint_id = given."endpointId" AND subject = given.subject)
     FROM json_to_recordset($2) AS given ("endpointId" text, subject text)
     WHERE (SELECT true FROM ledger.subjects WHERE feed_id = $1 AND subject = given.subject) IS NULL
       AND NOT EXISTS (${firstInLine('$1', 'given."endpointId"', 'given.subject')})
   ))`,
);

/** Erases the next of the documents that have outlived their events in the ledger. */
export async function eraseSomeDocuments(
  transaction: Transaction,
  feedId: number,
  erasures: readonly CopyErasure[],
): Promise<void> {
  const { document: start } = erasures.reduce((one, other) =>
    isBefore(other.document, one.document) ? other : one,
  );
  const listed = await transaction.run(LIST_DOCUMENTS, [feedId, start]);
  const found = listed.flatMap(({ key, position }) => {
    const { subject, originTenantId } = documentOfKey(key);
    const erasure = erasureOf(erasures, { originTenantId, position });
    return erasure ? { key, subject, erasure } : [];
  });
  const chunk = found.slice(0, CHUNK);
  const lines = await eraseStates(transaction, feedId, chunk);
  await eraseIdleLines(transaction, feedId, lines);

  const ids = erasures.map(({ id }) => id);
  const reached = (found[CHUNK - 1] ?? listed[WINDOW - 1])?.key;
  if (reached === undefined) await transaction.run(GO_TO_SEGMENTS, [feedId, ids]);
  else await transaction.run(MOVE_ON, [feedId, ids, reached]);
}

/**
 * Erases these documents' states, and then locks their lines and gives them.
 *
 * A tenant that was made again under the same id may have published the same subject since. If the old state was of a
 * later time, intake kept it in place of the new one, which is therefore worked out here.
 */
export async function eraseStates(
  transaction: Transaction,
  feedId: number,
  documents: readonly ErasedDocument[],
): Promise<Line[]> {
  if (documents.length === 0) return [];
  const byKey = new Map(
    documents.map(({ subject, erasure: { originTenantId, lastPosition } }) => {
      const key = documentKey({ subject, originTenantId });
      return [key, { key, subject, origin: originTenantId, through: lastPosition }];
    }),
  );
  const deleted = await transaction.run(DELETE_STATES, [feedId, JSON.stringify([...byKey.values()])]);
  const stateless = JSON.stringify(deleted.map(({ key }) => byKey.get(key)));
  for (const { key, position, occurredAt, data } of await transaction.run(FIND_SUCCESSORS, [
    feedId,
    stateless,
  ]))
    await transaction.run(ADD_STATE, [
      feedId,
      key,
      position,
      occurredAt,
      estadoOf(JSON.parse(unpackPayload(data).toString())),
    ]);

  const endpoints = await transaction.run(LIST_ORDERED_ENDPOINTS, [feedId]);
  const lines = endpoints.flatMap(({ endpointId }) =>
    [...byKey.keys()].map((subject) => ({ feedId, endpointId, subject })),
  );
  await lockLines(transaction, lines);
  return lines;
}

/** Erases those of these locked lines that have nothing pending, unless a tenant that was made again has their document. */
export async function eraseIdleLines(
  transaction: Transaction,
  feedId: number,
  lines: readonly Line[],
): Promise<void> {
  if (lines.length > 0) await transaction.run(DELETE_IDLE_LINES, [feedId, JSON.stringify(lines)]);
}

/** PostgreSQL sorts the keys by their bytes in UTF-8, and JavaScript's own order differs from that. */
function isBefore(key: string, other: string): boolean {
  return Buffer.compare(Buffer.from(key), Buffer.from(other)) < 0;
}
