import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceProcess } from '@aviso/testbed';
import type { Rig } from '../rig';
import type { Fault } from './evidence';
import type { PlannedFault } from './plan';

interface Victim {
  readonly name: string;
  strike(): unknown;
  /** Resolves once it is at work again. */
  release(): unknown;
}

/** Carries out a plan. Faults overlap freely, except that a victim is back at work before it is struck again. */
export class Saboteur {
  readonly faults: Fault[] = [];

  constructor(
    private readonly rig: Rig,
    private readonly say: (line: string) => void,
  ) {}

  async carryOut(plan: readonly PlannedFault[]): Promise<void> {
    const startedAtMs = Date.now();
    const latest = new Map<string, Promise<void>>();
    for (const planned of plan) {
      const victim = this.victimOf(planned);
      const turn = Promise.all([latest.get(victim.name), sleep(startedAtMs + planned.afterMs - Date.now())]);
      latest.set(
        victim.name,
        turn.then(() => this.inflict(planned, victim)),
      );
    }
    await Promise.all(latest.values());
  }

  private async inflict({ target, action, forMs }: PlannedFault, victim: Victim): Promise<void> {
    this.say(`${action} ${victim.name} for ${(forMs / 1000).toFixed(1)} s`);
    const struckAtMs = Date.now();
    await victim.strike();
    await sleep(forMs);
    this.faults.push({ target, action, struckAtMs, releasedAtMs: Date.now() });
    await victim.release();
  }

  private victimOf({ target, action, replica }: PlannedFault): Victim {
    const signal = action === 'kill' ? 'SIGKILL' : 'SIGTERM';
    if (target === 'kafka' || target === 'postgres') {
      const server = target === 'kafka' ? this.rig.broker : this.rig.postgres;
      return { name: target, strike: () => server.stop(signal), release: () => server.start() };
    }
    const replicas = this.rig.replicas(target);
    const index = replica % replicas.length;
    const victim = replicas[index] as ServiceProcess;
    return {
      name: `${target} ${index + 1}`,
      strike: () => {
        assertRunning(victim);
        return action === 'freeze' ? victim.signal('SIGSTOP') : victim.stop(signal);
      },
      release: () => (action === 'freeze' ? victim.signal('SIGCONT') : victim.start()),
    };
  }
}

/** Services are meant to ride out every outage, and a later fault's restart must not hide one that did not. */
export function assertRunning(service: ServiceProcess): void {
  if (!service.running) throw new Error(`A service ended by itself.\n${service.report()}`);
}
