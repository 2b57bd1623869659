import type { Dice } from './dice';
import type { InjectedFault } from './accounts';

/** This is the shortest session timeout that a Kafka broker allows by default. */
export const SESSION_TIMEOUT_MS = 6_000;

export interface PlannedFault extends Pick<InjectedFault, 'target' | 'action'> {
  /** When the fault strikes, counted from the start of the load. */
  readonly afterMs: number;
  /** How long the target stays dead or frozen. */
  readonly forMs: number;
  /** Chooses among the target's processes, modulo their number. */
  readonly replica: number;
}

/** Faults are dealt from this deck, shuffled anew when it runs out, so that every twenty hold every kind. */
const DECK: readonly Pick<InjectedFault, 'target' | 'action'>[] = [
  { target: 'dispatcher', action: 'kill' },
  { target: 'dispatcher', action: 'kill' },
  { target: 'dispatcher', action: 'freeze' },
  { target: 'history', action: 'freeze in mid-statement' },
  { target: 'fanout', action: 'kill' },
  { target: 'fanout', action: 'freeze' },
  { target: 'dispatcher', action: 'freeze in mid-statement' },
  { target: 'fanout', action: 'freeze in mid-statement' },
  { target: 'dispatcher', action: 'silent link' },
  { target: 'fanout', action: 'silent link' },
  { target: 'dispatcher', action: 'slow link' },
  { target: 'fanout', action: 'slow link' },
  { target: 'resolver', action: 'outage' },
  { target: 'postgres', action: 'failover' },
  { target: 'subscriptions', action: 'kill' },
  { target: 'history', action: 'kill' },
  { target: 'kafka', action: 'restart' },
  { target: 'kafka', action: 'kill' },
  { target: 'postgres', action: 'restart' },
  { target: 'postgres', action: 'kill' },
];

/** These faults are over in a few seconds. All others last longer than Kafka's session timeout. */
const BRIEF_ACTIONS: readonly InjectedFault['action'][] = ['kill', 'restart', 'failover'];

/**
 * Divides the run into equal periods, and puts one fault at a random time in each. Some therefore strike before Aviso
 * has recovered from the one before.
 */
export function planFaults(
  dice: Dice,
  { count, durationMs }: { count: number; durationMs: number },
): PlannedFault[] {
  const decks = Array.from({ length: Math.ceil(count / DECK.length) }, (_, deal) =>
    dice.shuffle(DECK, `deal/${deal}`),
  );
  return decks
    .flat()
    .slice(0, count)
    .map((card, index) => ({
      ...card,
      afterMs: Math.floor(((index + dice.fraction(`time/${index}`)) * durationMs) / count),
      // The longer faults also outlast the claims that a dispatcher holds.
      forMs: !BRIEF_ACTIONS.includes(card.action)
        ? SESSION_TIMEOUT_MS + dice.between(2_000, 14_000, `length/${index}`)
        : dice.between(0, 4_000, `length/${index}`),
      replica: dice.between(0, 1, `replica/${index}`),
    }));
}
