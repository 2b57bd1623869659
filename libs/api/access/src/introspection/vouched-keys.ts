import { Reminders, Turns } from '@aviso/batching';
import type { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import type { IntrospectionSettings } from '@aviso/settings';
import { Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { hashKey } from '../caller';
import { type Claims, holderOf, type TenantCaller, tenantOfClaims, timeMs } from '../claims';
import { unknownKey } from '../standing';
import { askProvider } from './ask';
import { MissAllowance } from './miss-allowance';

/** Starts the id of a caller whose key the provider has vouched for. */
export const VOUCHED_PREFIX = 'vouched:';

/** Aviso's own links, sessions, staff keys and publisher keys. One that has ended is nothing for the provider to see. */
const OWN_CREDENTIAL = /^(pl|ss|sk_staff|sk_publish)_[0-9a-f]{48}$/;
const KEY_SHAPE = /^[!-~]{1,4096}$/;

/** Covers the wait for a turn, and the answer's body. */
const TIMEOUT_MS = 5_000;
/** Shorter than a good answer's time, because a new key may be tried before all of the provider's servers know it. */
const REFUSAL_KEPT_MS = 5_000;
/** The same as the `Retry-After` of the 503. */
const FAILURE_KEPT_MS = 1_000;
const CLOCK_TOLERANCE_MS = 5_000;

interface Kept<Outcome> {
  readonly outcome: Outcome;
  /** On the monotonic clock. */
  readonly untilMs: number;
}

/** Turns one of the provider's own API keys into the tenant that its introspection endpoint says it stands for. */
export class VouchedKeys {
  // Keys are held only as hashes. Good and bad ones are held apart, so that a flood of bad ones pushes no good one out.
  // A good key stays after its answer has grown old, which is how it is known to need no allowance.
  private readonly good = new LRUCache<string, Kept<TenantCaller>>({ max: 50_000 });
  private readonly bad = new LRUCache<string, Kept<Refusal>>({ max: 10_000 });
  private readonly coming = new Map<string, Promise<TenantCaller>>();
  private readonly misses: MissAllowance;
  /** Known and unknown keys each have half of the connections, so that neither kind waits for the other. */
  private readonly turns = new Turns({ capacity: 32, perTenant: 16, maxWaiting: 5_000 });
  private readonly reminders = new Reminders();

  constructor(
    private readonly settings: IntrospectionSettings,
    private readonly clock: Clock,
  ) {
    this.misses = new MissAllowance(clock);
  }

  async identify(key: string): Promise<TenantCaller> {
    if (!this.mayBeTheProviders(key)) throw unknownKey();
    const hash = hashKey(key);
    const refusal = this.fresh(this.bad.get(hash));
    if (refusal) throw refusal;
    const caller = this.fresh(this.good.get(hash));
    if (caller && !this.hasExpired(caller)) return caller;

    const coming = this.coming.get(hash) ?? this.learn(key, hash).finally(() => this.coming.delete(hash));
    this.coming.set(hash, coming);
    return coming;
  }

  private mayBeTheProviders(key: string): boolean {
    const { keyPrefixes } = this.settings;
    const hasPrefix = keyPrefixes.length === 0 || keyPrefixes.some((prefix) => key.startsWith(prefix));
    return hasPrefix && KEY_SHAPE.test(key) && !OWN_CREDENTIAL.test(key);
  }

  private fresh<Outcome>(kept: Kept<Outcome> | undefined): Outcome | undefined {
    return kept && this.clock.monotonicMs() < kept.untilMs ? kept.outcome : undefined;
  }

  private hasExpired({ expiresAtMs = Infinity }: TenantCaller): boolean {
    return expiresAtMs <= this.clock.nowMs();
  }

  /** Asks about a key, and keeps the outcome. */
  private async learn(key: string, hash: string): Promise<TenantCaller> {
    const isKnown = this.good.has(hash);
    if (!isKnown && !this.misses.take()) throw tooManyUnknownKeys();
    // The time counts from the question, so that a slow answer does not let a revoked key work for longer.
    const untilMs = this.clock.monotonicMs() + this.settings.cacheMs;
    const answer = await this.ask(key, isKnown).catch((error: unknown) => {
      this.report(error);
      throw this.keep(hash, unavailable(), FAILURE_KEPT_MS);
    });

    const outcome = Refusal.orResultOf(() => this.callerOf(answer, hash));
    if (outcome instanceof Refusal) {
      this.good.delete(hash);
      throw this.keep(hash, outcome, Math.min(REFUSAL_KEPT_MS, this.settings.cacheMs));
    }
    if (!isKnown) this.misses.refund();
    this.good.set(hash, { outcome, untilMs });
    return outcome;
  }

  private ask(key: string, isKnown: boolean): Promise<Claims> {
    const deadline = new AbortController();
    const { signal } = deadline;
    const timer = this.clock.after(TIMEOUT_MS, () => deadline.abort(new Error('It did not answer in time.')));
    return this.turns
      .run(isKnown ? 'known' : 'unknown', () => askProvider(this.settings, key, signal), { signal })
      .finally(() => timer.cancel());
  }

  private callerOf(answer: Claims, hash: string): TenantCaller {
    const { audience } = this.settings;
    const isEarly = (timeMs(answer.nbf) ?? 0) > this.clock.nowMs() + CLOCK_TOLERANCE_MS;
    const isForOthers = audience !== undefined && ![answer.aud].flat().includes(audience);
    if (!answer.active || isEarly || isForOthers) throw unknownKey();
    const id = VOUCHED_PREFIX + (holderOf(answer) ?? hash.slice(0, 12));
    const caller = tenantOfClaims(id, answer, this.settings, unusable);
    if (this.hasExpired(caller)) throw unknownKey();
    return caller;
  }

  private keep(hash: string, refusal: Refusal, forMs: number): Refusal {
    this.bad.set(hash, { outcome: refusal, untilMs: this.clock.monotonicMs() + forMs });
    return refusal;
  }

  private report(error: unknown): void {
    // `fetch` says only that it failed, and gives the reason as the cause.
    const reason = String((error as Error).cause ?? error);
    if (this.reminders.isDue(reason))
      new Logger('introspection').warn(`AVISO_INTROSPECTION_URL cannot vouch for keys. ${reason}`);
  }
}

function unusable(cause: string): Refusal {
  return new Refusal('unauthenticated', 'unauthenticated', `The key cannot be used here: ${cause}.`);
}

/** This refusal and the next are 503s, because a 401 would make a client throw a good key away. */
function unavailable(): Refusal {
  const detail = 'The key cannot be checked at the moment. Try again shortly.';
  return new Refusal('unavailable', 'introspection_unavailable', detail);
}

function tooManyUnknownKeys(): Refusal {
  const detail = 'Too many unknown keys are being tried, so this one was not checked. Try again shortly.';
  return new Refusal('unavailable', 'too_many_unknown_keys', detail);
}
