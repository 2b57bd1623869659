import { randomUUID } from 'node:crypto';
import type { FailureReason } from '@aviso/contracts';
import { ENDPOINTS_FOR_SENDING } from '@aviso/directory';
import { firstUuidAt, lineOf, lockLines, sameKey } from '@aviso/ledger-core';
import { type Database, type Statement, statement, type Transaction } from '@aviso/postgres';
import type { Claim } from './claim';
import { settleIn } from './settle';

const CHUNK = 500;
/** A delivery whose claim has not lapsed is left alone, since its attempt may yet succeed. */
const NOT_IN_FLIGHT = '(claim IS NULL OR due_at < now())';

type Candidate = Omit<Claim, 'token'> & { readonly reason: FailureReason };
const CANDIDATE = `feed_id::float8 AS "feedId", delivery_id AS "deliveryUuid", endpoint_id AS "endpointId", line`;

const FIND_UNWANTED = statement<Candidate>(
  'find-unwanted',
  `SELECT ${CANDIDATE}, CASE WHEN endpoint.enabled IS NULL THEN 'endpoint_deleted' ELSE 'endpoint_disabled' END AS reason
   FROM ledger.queue, (SELECT (SELECT enabled FROM ${ENDPOINTS_FOR_SENDING} WHERE id = $1)) endpoint (enabled)
   WHERE endpoint.enabled IS NOT TRUE AND endpoint_id = $1 AND ${NOT_IN_FLIGHT}
   ORDER BY due_at LIMIT ${CHUNK}`,
);

/** A test has a due time from before it was made, to go ahead of a backlog. The bound on ids keeps it from failing with that. */
const FIND_UNREACHABLE = statement<Candidate>(
  'find-unreachable',
  `SELECT ${CANDIDATE}, 'unreachable' AS reason FROM ledger.queue
   WHERE endpoint_id = $1 AND due_at < $2 AND delivery_id < $3
     AND EXISTS (SELECT FROM ledger.failing_endpoints WHERE endpoint_id = $1 AND since <= $2)
   ORDER BY due_at LIMIT ${CHUNK}`,
);

const SEIZE = statement(
  'seize',
  `UPDATE ledger.queue SET claim = $2, resend = false
   FROM json_to_recordset($1) AS given ("feedId" bigint, "deliveryUuid" uuid)
   WHERE ${sameKey('queue', 'delivery_id', '"feedId"', '"deliveryUuid"')} AND ${NOT_IN_FLIGHT}`,
);

/** Fails some of what is pending for an endpoint, if it is disabled or deleted. Says whether there may be more. */
export function failUnwanted(database: Database, endpointId: string): Promise<boolean> {
  return database.transaction((session) => failChunk(session, FIND_UNWANTED, [endpointId]));
}

/** Fails some of what was due before `cutoff` at an endpoint that has only failed since. Says whether there may be more. */
export function failUnreachable(database: Database, endpointId: string, cutoff: Date): Promise<boolean> {
  const values = [endpointId, cutoff, firstUuidAt(cutoff.getTime())];
  return database.transaction((session) => failChunk(session, FIND_UNREACHABLE, values));
}

/** Claims the deliveries without sending them, and settles them as failed, which gives each its dead letter. */
async function failChunk(
  transaction: Transaction,
  find: Statement<Candidate>,
  values: readonly unknown[],
): Promise<boolean> {
  const candidates = await transaction.run(find, values);
  if (candidates.length === 0) return false;
  const token = randomUUID();
  await lockLines(transaction, candidates.flatMap(lineOf));
  await transaction.run(SEIZE, [JSON.stringify(candidates), token]);
  await settleIn(
    transaction,
    candidates.map(({ reason, ...claim }) => ({
      claim: { ...claim, token },
      fate: { status: 'failed', reason },
    })),
  );
  return candidates.length === CHUNK;
}
