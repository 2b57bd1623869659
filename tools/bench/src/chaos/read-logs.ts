import {
  appendLeaves,
  type AttemptFacts,
  EMPTY_FRONTIER,
  encodeEntry,
  hashLeaf,
  isSignedBy,
  type Note,
  parseCheckpoint,
  parseNote,
  parseVerifierKey,
  rootOf,
  type Verifier,
} from '@aviso/evidence';
import { type Feed, openFeed, toDeliveryId } from '@aviso/ledger-core';
import { ATTEMPT_FACTS, JOIN_CONTEXT, readLeaves } from '@aviso/ledger-history';
import { unprepared } from '@aviso/postgres';
import { bodyOf } from '@aviso/testbed';
import type { Rig } from '../rig';
import type { Accounts } from './accounts';

const PAGE = 4_096;

const READ_FACTS = unprepared<AttemptFacts>(
  `SELECT ${ATTEMPT_FACTS} FROM ledger.events event JOIN ledger.deliveries delivery USING (feed_id, position)
   JOIN ledger.attempts attempt ON attempt.delivery_id = delivery.id ${JOIN_CONTEXT}
   WHERE event.feed_id = $1 AND event.position > $2 AND event.position <= $2 + ${PAGE}`,
);

type LogAccounts = Pick<Accounts, 'attempts' | 'leaves' | 'unsignedLogs'>;

const nameOf = (deliveryId: string, number: number, hash: Buffer): string =>
  `attempt ${number} of ${deliveryId} (${hash.toString('base64url', 0, 12)})`;

/** Reads every attempt from its row, and every leaf from its log. The checkpoints and the key come by the API. */
export async function readLogs(rig: Rig, tenantIds: Iterable<string>): Promise<LogAccounts> {
  const [attempts, leaves, unsignedLogs]: [string[], string[], string[]] = [[], [], []];
  for (const tenantId of tenantIds) {
    const api = rig.tenant(tenantId);
    const feed = await openFeed(rig.database, { tenantId, environment: 'live' });
    for await (const page of attemptsOf(rig, feed)) attempts.push(...page);

    let frontier = EMPTY_FRONTIER;
    for (let from = 0; frontier.size === from; from += PAGE) {
      const page = await readLeaves(rig.database, feed.id, from, from + PAGE);
      leaves.push(
        ...page.map(({ deliveryUuid, number, hash }) => nameOf(toDeliveryId(deliveryUuid), number, hash)),
      );
      frontier = appendLeaves(
        frontier,
        page.map(({ hash }) => hash),
      );
    }

    const key = parseVerifierKey(bodyOf(await api.get('/v1/evidence/keys')).data[0].verifier_key) as Verifier;
    const note = parseNote((await api.get('/v1/evidence/checkpoint')).text) as Note;
    if (!isSignedBy(note, key) || !parseCheckpoint(note.text)?.root.equals(rootOf(frontier)))
      unsignedLogs.push(tenantId);
  }
  return { attempts, leaves, unsignedLogs };
}

async function* attemptsOf({ database }: Rig, feed: Feed): AsyncGenerator<string[]> {
  for (let after = 0; after < feed.position; after += PAGE) {
    const page = await database.planned.run(READ_FACTS, [feed.id, after]);
    yield page.map((facts) => nameOf(facts.deliveryId, facts.number, hashLeaf(encodeEntry(facts))));
  }
}
