import { setImmediate as nextLoop } from 'node:timers/promises';
import { groupBy, Turns } from '@aviso/batching';
import type { EndpointForMatching } from '@aviso/directory';
import type { NewEvent } from '@aviso/ledger-intake';
import { type Filter, FilteredData } from '@aviso/patterns';

/** An event, and the endpoints whose patterns take it. */
export interface Candidates {
  readonly event: NewEvent;
  endpoints: EndpointForMatching[];
}

/** Each character of a filter's JSON costs about as much as reading this many bytes of an event. */
const WEIGHT_PER_CHARACTER = 4;
/** Work of this weight takes about a millisecond. Waiting for a turn would cost it more than it costs the others. */
const LIGHT_WEIGHT = 64 * 1024;
const SLICE_MS = 5;
const MOST_WAITING = 100_000;

const filterWeights = new WeakMap<Filter, number>();

/**
 * Applies endpoints' filters. A batch of whole invoices can take a tenth of a second, during which the process would
 * answer nobody. Heavy work is therefore done in slices, with tenants taking turns and the event loop running between.
 */
export class FilterTurns {
  private readonly turns = new Turns({ capacity: 2, perTenant: 1, maxWaiting: MOST_WAITING });

  /** Removes from each event's endpoints those whose filter it fails. An event that meets no filter is not read. */
  async narrow(all: readonly Candidates[]): Promise<void> {
    const filtered = all.filter(meetsFilter);
    if (filtered.length === 0) return;
    if (weightOf(filtered) <= LIGHT_WEIGHT) return void workUntil(Infinity, applyFilters(filtered));

    const byTenant = [...groupBy(filtered, ({ event }) => event.tenantId)];
    await Promise.all(
      byTenant.map(async ([tenantId, own]) => {
        const steps = applyFilters(own);
        for (let isDone = false; !isDone;) isDone = await this.turns.run(tenantId, () => workOneSlice(steps));
      }),
    );
  }
}

function meetsFilter({ endpoints }: Candidates): boolean {
  return endpoints.some(({ filter }) => filter !== null);
}

function weightOf(all: readonly Candidates[]): number {
  let weight = 0;
  for (const { event, endpoints } of all) {
    weight += event.data.length;
    for (const { filter } of endpoints) if (filter) weight += weightOfFilter(filter);
  }
  return weight;
}

function weightOfFilter(filter: Filter): number {
  const weight = filterWeights.get(filter) ?? WEIGHT_PER_CHARACTER * JSON.stringify(filter).length;
  filterWeights.set(filter, weight);
  return weight;
}

async function workOneSlice(steps: Iterator<void>): Promise<boolean> {
  await nextLoop();
  return workUntil(performance.now() + SLICE_MS, steps);
}

/** Takes at least one step, and returns whether none is left. */
function workUntil(endMs: number, steps: Iterator<void>): boolean {
  while (!steps.next().done) if (performance.now() >= endMs) return false;
  return true;
}

/** It can pause after each filter, since a hundred long ones take far more than a slice even for one small event. */
function* applyFilters(all: readonly Candidates[]): Generator<void> {
  for (const candidates of all) {
    const data = new FilteredData(candidates.event.data.toString());
    const passed: EndpointForMatching[] = [];
    for (const endpoint of candidates.endpoints) {
      if (endpoint.filter === null || data.matches(endpoint.filter)) passed.push(endpoint);
      if (endpoint.filter !== null) yield;
    }
    candidates.endpoints = passed;
  }
}
