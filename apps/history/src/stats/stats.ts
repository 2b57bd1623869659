import { setImmediate as nextLoop } from 'node:timers/promises';
import { groupBy } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { type Realm, zoneNamed } from '@aviso/contracts';
import { findFeed } from '@aviso/ledger-core';
import { readStandings, readTallies, type Standing, type Tally } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { RawJson } from '@aviso/raw-json';
import { queryTimeMs } from '@aviso/rest';
import { Injectable } from '@nestjs/common';
import { intervalBounds } from './periods';
import type { Figures, StatsQuery, StatsView } from './shapes';

/** A `StatsView` in which each endpoint's figures have already been written as JSON. */
export type WrittenStats = Omit<StatsView, 'data'> & { readonly data: RawJson[] };

@Injectable()
export class Stats {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  async read(realm: Realm, query: StatsQuery): Promise<WrittenStats> {
    const interval = query.interval ?? 'hour';
    const boundsMs = intervalBounds({
      interval,
      sinceMs: queryTimeMs(query.since),
      untilMs: queryTimeMs(query.until) ?? this.clock.nowMs() + 1,
      zone: zoneNamed(query.time_zone),
    });
    const range = { boundsMs, endpointId: query.endpoint_id };
    const feed = await findFeed(this.database, realm);
    const tallies = feed ? await readTallies(this.database, feed.id, range) : [];
    const byEndpoint = groupBy(tallies, ({ endpointId }) => endpointId);
    const byStart = groupBy(tallies, ({ startMs }) => startMs);
    const standings = feed
      ? await readStandings(this.database, feed.id, [...byEndpoint.keys()])
      : new Map<string, Standing>();

    return {
      since: new Date(Math.min(...boundsMs)),
      until: new Date(Math.max(...boundsMs)),
      interval,
      totals: figuresOf(tallies),
      series: boundsMs.slice(0, -1).map((startMs) => ({
        start: new Date(startMs),
        ...figuresOf(byStart.get(startMs) ?? []),
      })),
      data: await writeEndpoints(byEndpoint, standings),
    };
  }
}

/**
 * Writes each endpoint's figures as JSON, and lets other requests run in between. A month by the hour for a hundred
 * endpoints is 15 MB, and writing that at once would block the event loop.
 */
async function writeEndpoints(
  byEndpoint: ReadonlyMap<string, readonly Tally[]>,
  standings: ReadonlyMap<string, Standing>,
): Promise<RawJson[]> {
  const written: RawJson[] = [];
  for (const [id, own] of byEndpoint) {
    const standing = standings.get(id);
    const figures: StatsView['data'][number] = {
      endpoint_id: id,
      failing_since: standing?.failingSince ?? null,
      last_failure: standing?.lastFailure ?? null,
      recent_statuses: standing?.recent ?? [],
      untried: standing !== undefined && isUntried(standing, own),
      ...figuresOf(own),
      series: own.map((tally) => ({ start: new Date(tally.startMs), ...figuresOf([tally]) })),
    };
    written.push(new RawJson(Buffer.from(JSON.stringify(figures))));
    await nextLoop();
  }
  return written;
}

/** An older release tallies no epoch. Its attempts are taken to be of the present one, unless a failure shows otherwise. */
function isUntried(
  { epoch, failingSince, failedInEarlierEpoch }: Standing,
  tallies: readonly Tally[],
): boolean {
  const latest = tallies.findLast(({ attempts }) => attempts > 0);
  if (!latest || failedInEarlierEpoch) return true;
  return failingSince === null && (latest.epoch ?? epoch) < epoch;
}

function figuresOf(tallies: readonly Tally[]): Figures {
  const sum = (count: Exclude<keyof Tally, 'endpointId' | 'epoch'>): number =>
    tallies.reduce((total, tally) => total + tally[count], 0);
  const [delivered, failed, attempts] = [sum('delivered'), sum('failed'), sum('attempts')];
  return {
    pending: sum('pending'),
    delivered,
    failed,
    success_rate: delivered + failed > 0 ? delivered / (delivered + failed) : null,
    attempts,
    failed_attempts: sum('failedAttempts'),
    mean_latency_ms: attempts > 0 ? Math.round(sum('totalMs') / attempts) : null,
    max_latency_ms:
      attempts > 0 ? tallies.reduce((most, { longestMs }) => Math.max(most, longestMs), 0) : null,
  };
}
