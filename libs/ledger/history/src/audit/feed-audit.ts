import {
  type ErasureNote,
  hashEntry,
  IndexSet,
  isSignedBy,
  parseErasureNote,
  parseNote,
} from '@aviso/evidence';
import { createdAt, type Feed, toDeliveryId } from '@aviso/ledger-core';
import { type Session, unprepared } from '@aviso/postgres';
import { readErasureNotes } from '../log/erasure-notes';
import { BLOCK_LEAVES, readLeaves, type SealedLeaf } from '../log/leaves';
import type { Log } from '../log/log';
import { bodySent } from '../records/body-sent';
import { placeRecorded } from '../records/place-recorded';
import type { HistoryRecord, HistorySource } from '../records/record';
import { readRecords } from '../records/whole-history';
import { findPurgeHorizon } from '../retention/horizons';
import type { AttemptFinding, AuditTotals, DeliveryFinding, ErasureTotal, Finding, Store } from './findings';
import { findMisplacedEvents } from './misplaced-events';
import { TreeCheck, type AuditTrust } from './tree-check';

const LEAVES_PER_READ = 16 * BLOCK_LEAVES;
/** This bounds the memory. Past it, a row whose time was changed is named twice, as added and as removed. */
const MOST_STRAYS = 100_000;

/** Of each leaf's attempt, delivery and event, how many are still in the ledger. */
const COUNT_REMAINS = unprepared<{ remains: number }>(
  `SELECT ((SELECT count(*) FROM ledger.attempts WHERE delivery_id = leaf.delivery_id AND number = leaf.number)
           + coalesce((
               SELECT 1 + (SELECT count(*) FROM ledger.events WHERE feed_id = $1 AND position = deliveries.position)
               FROM ledger.deliveries WHERE feed_id = $1 AND id = leaf.delivery_id
             ), 0))::integer AS remains
   FROM unnest($2::uuid[], $3::integer[]) WITH ORDINALITY leaf (delivery_id, number, ordinal) ORDER BY ordinal`,
);
const ALL_REMAIN = 3;

/**
 * Reads one feed's history against its log, while Aviso runs. First each row looks for its leaf, and so does each attempt that
 * a signed note says was erased. Then the leaves are read in order, and those that nothing found are accounted for.
 *
 * It needs no snapshot. `log` is read before any row, and an attempt is committed before it is sealed, so every leaf's row
 * is there to be found. Rows only move on, from the ledger to the archive to a note or to nothing, and are looked for in
 * that order.
 */
export class FeedAudit {
  readonly totals: AuditTotals = {
    intact: 0,
    unsealed: 0,
    purged: 0,
    purged_before: null,
    last_purged: null,
    erased: 0,
    erasures: [],
  };
  private readonly found = new IndexSet();
  /** Rows with no leaf at their time, by delivery and number. Each was changed if a leaf turns up, and added if not. */
  private readonly strays = new Map<string, AttemptFinding>();

  constructor(
    private readonly session: Session,
    private readonly feed: Feed,
    private readonly log: Log | undefined,
  ) {}

  async *run(sources: Record<Store, HistorySource>, trust: AuditTrust): AsyncGenerator<Finding> {
    for (const store of ['ledger', 'archive'] as const)
      for await (const records of readRecords(sources[store], this.feed, {})) {
        yield* this.checkAttempts(records, store);
        yield* checkStatuses(records, store);
      }
    yield* this.checkErasures(trust);
    yield* await findMisplacedEvents(this.session, this.feed.id);
    this.totals.purged_before = (await findPurgeHorizon(this.session, this.feed.id)) ?? null;
    if (this.log) yield* this.checkLeaves(this.log, trust);
    yield* this.strays.values();
  }

  private async *checkAttempts(
    records: readonly HistoryRecord[],
    store: Store,
  ): AsyncGenerator<AttemptFinding> {
    const rows = records.flatMap(({ event, deliveries }) =>
      deliveries.flatMap(({ attempts }) => attempts.map((attempt) => ({ event, attempt }))),
    );
    for (const { event, attempt, place } of (await placeRecorded(this.session, this.feed.id, rows)).placed) {
      const { deliveryId: delivery_id, number } = attempt;
      const row = { delivery_id, number, event_id: event.id, subject: event.subject, kept_in: store };
      if (place === 'waiting') this.totals.unsealed++;
      else if (place === 'absent') {
        const stray = { problem: 'added', ...row } as const;
        if (this.strays.size < MOST_STRAYS) this.strays.set(keyOf(row), stray);
        else yield stray;
      } else {
        const { index, hash } = place;
        if (!hashEntry(attempt).equals(hash)) yield { problem: 'changed', ...row, index };
        else if (bodySent(this.feed, event, attempt) === 'altered') yield { problem: 'body', ...row, index };
        // A row that was archived since the ledger was read comes a second time.
        else if (!this.found.has(index)) this.totals[this.isAudited(index) ? 'intact' : 'unsealed']++;
        this.found.add(index);
      }
    }
  }

  private async *checkErasures({ verifiers }: AuditTrust): AsyncGenerator<Finding> {
    const totals = new Map<string, ErasureTotal>();
    for await (const { id, note } of readErasureNotes(this.session, this.feed.id)) {
      const signed = parseNote(note);
      const erasure =
        signed && verifiers.some((key) => isSignedBy(signed, key)) && parseErasureNote(signed.text);
      if (!erasure) {
        yield { problem: 'log', detail: `Its erasure note ${id} is not one that any of the keys signed.` };
        continue;
      }
      const { tenantSha256: tenant_sha256, deletedAt: deleted_at } = erasure;
      const total = totals.get(tenant_sha256 + deleted_at) ?? { tenant_sha256, deleted_at, attempts: 0 };
      totals.set(tenant_sha256 + deleted_at, total);
      total.attempts += await this.tickErased(erasure);
    }
    this.totals.erasures = [...totals.values()];
    this.totals.erased = this.totals.erasures.reduce((sum, { attempts }) => sum + attempts, 0);
  }

  /** Gives how many leaves the note accounts for. It accounts only for those that have the very hash that it lists. */
  private async tickErased({ attempts }: ErasureNote): Promise<number> {
    const items = attempts.map((attempt) => ({ attempt }));
    let count = 0;
    for (const { attempt, place } of (await placeRecorded(this.session, this.feed.id, items)).placed) {
      if (typeof place === 'string' || !place.hash.equals(attempt.hash)) continue;
      if (!this.found.has(place.index) && this.isAudited(place.index)) count++;
      this.found.add(place.index);
    }
    return count;
  }

  /** A leaf that was sealed since the audit began is under no checkpoint that the audit checks. */
  private isAudited(index: number): boolean {
    return index < (this.log?.size ?? 0);
  }

  private async *checkLeaves(log: Log, trust: AuditTrust): AsyncGenerator<Finding> {
    const tree = new TreeCheck(this.session, this.feed, log, trust);
    for (let from = 0; from < log.size; from += LEAVES_PER_READ) {
      const to = Math.min(from + LEAVES_PER_READ, log.size);
      const leaves = await readLeaves(this.session, log.feedId, from, to);
      if (tree.reaches(from)) yield* tree.add(leaves, to);
      yield* this.accountFor(leaves.filter(({ index }) => !this.found.has(index)));
    }
    yield* tree.conclude();
  }

  /** The purge takes an event with all its deliveries and attempts, so a leaf of which anything remains is not its work. */
  private async *accountFor(leaves: readonly SealedLeaf[]): AsyncGenerator<AttemptFinding> {
    if (leaves.length === 0) return;
    const values = [this.feed.id, leaves.map((leaf) => leaf.deliveryUuid), leaves.map((leaf) => leaf.number)];
    const counts = await this.session.run(COUNT_REMAINS, values);
    for (const [at, leaf] of leaves.entries()) {
      const sealed = { delivery_id: toDeliveryId(leaf.deliveryUuid), number: leaf.number, index: leaf.index };
      const [stray, remains] = [this.strays.get(keyOf(sealed)), counts[at]?.remains];
      this.strays.delete(keyOf(sealed));
      if (stray || remains === ALL_REMAIN) yield { ...stray, problem: 'changed', ...sealed };
      else if (remains === 0 && this.isOldEnoughToPurge(leaf)) {
        this.totals.purged++;
        this.totals.last_purged = leaf.index;
      } else yield { problem: 'removed', ...sealed };
    }
  }

  /** A leaf does not hold its attempt's time, but two times that the attempt cannot have started before. */
  private isOldEnoughToPurge({ deliveryUuid, firstStartedAt }: SealedLeaf): boolean {
    const horizon = this.totals.purged_before;
    return horizon !== null && createdAt(deliveryUuid) < horizon && firstStartedAt < horizon;
  }
}

/** A delivery's status is not in the log, but it must not claim more than its attempts do. */
function* checkStatuses(records: readonly HistoryRecord[], store: Store): Generator<DeliveryFinding> {
  for (const { event, deliveries } of records)
    for (const { id, status, attempts } of deliveries)
      if (status === 'delivered' && !attempts.some(({ succeeded }) => succeeded))
        yield {
          problem: 'status',
          delivery_id: id,
          event_id: event.id,
          subject: event.subject,
          kept_in: store,
        };
}

function keyOf({ delivery_id, number }: Pick<AttemptFinding, 'delivery_id' | 'number'>): string {
  return `${delivery_id}/${number}`;
}
