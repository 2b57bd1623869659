import { setTimeout as sleep } from 'node:timers/promises';
import type { InjectedFault } from './accounts';
import type { PlannedFault } from './plan';
import { type Targets, type Victim, victimOf } from './victims';

/** Carries out a plan. Faults overlap freely, except that a victim is back at work before it is struck again. */
export class Saboteur {
  readonly faults: InjectedFault[] = [];

  constructor(
    private readonly targets: Targets,
    private readonly say: (line: string) => void,
  ) {}

  async carryOut(plan: readonly PlannedFault[]): Promise<void> {
    const startedAtMs = Date.now();
    const latest = new Map<string, Promise<void>>();
    for (const planned of plan) {
      const victim = victimOf(planned, this.targets);
      const turn = Promise.all([latest.get(victim.name), sleep(startedAtMs + planned.afterMs - Date.now())]);
      latest.set(
        victim.name,
        turn.then(() => this.inflict(planned, victim)),
      );
    }
    await Promise.all(latest.values());
  }

  private async inflict({ target, action, forMs }: PlannedFault, victim: Victim): Promise<void> {
    await victim.prepare?.();
    this.say(`${victim.name}: ${action} for ${(forMs / 1000).toFixed(1)} s`);
    const struckAtMs = Date.now();
    await victim.strike();
    await sleep(forMs);
    this.faults.push({ target, action, struckAtMs, releasedAtMs: Date.now() });
    await victim.release();
  }
}
