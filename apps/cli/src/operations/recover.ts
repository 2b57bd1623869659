import { setTimeout as sleep } from 'node:timers/promises';
import type { Schemas } from '@aviso/client';
import type { Command } from 'commander';
import { parseTime, TIME_HELP } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { note, sayResource, showProgress } from '../process/terminal';
import { warnOfMissed } from './missed';

type Recovery = Schemas['RecoveryView'];

interface RecoverOptions extends ClientOptions {
  readonly since?: string;
  readonly until?: string;
  readonly wait: boolean;
}

const POLL_MS = 500;
/** Retries can go on for days, so the command stops following once this many reads in a row have shown no outcome. */
const MOST_IDLE_POLLS = 20;

export function addRecoverCommand(program: Command): void {
  clientCommand(program, 'recover')
    .description('send an endpoint the events that it missed')
    .argument('<endpoint>', "the endpoint's id")
    .option('--since <time>', `${TIME_HELP} (default: the first event that it missed)`, parseTime)
    .option('--until <time>', 'likewise (default: now)', parseTime)
    .option('--no-wait', 'start it, and do not follow its progress')
    .action(recover);
}

async function recover(endpointId: string, options: RecoverOptions): Promise<void> {
  const client = await connect(options, 'tenant');
  const body = { endpoint_id: endpointId, since: options.since, until: options.until, include_pending: true };
  let recovery = await client.request('POST /v1/recoveries', { body });
  note(`Recovery ${recovery.id} has started. It goes on even if this command stops.`);

  for (let idlePolls = 0; options.wait && isInProgress(recovery) && idlePolls < MOST_IDLE_POLLS;) {
    const { scanned, total, delivered, pending, failed } = recovery;
    showProgress(
      `${scanned} of ${total} events looked at: ${delivered} delivered, ${pending} pending, ${failed} failed`,
    );
    await sleep(POLL_MS);
    recovery = await client.request('GET /v1/recoveries/{id}', { path: { id: recovery.id } });
    idlePolls = recovery.status === 'running' || recovery.pending !== pending ? 0 : idlePolls + 1;
  }
  showProgress('');
  sayResource(options.json ? recovery : forPeople(recovery), options);
  if (recovery.status === 'stopped') throw new Error(`The recovery stopped early: ${recovery.reason}.`);
  if (recovery.pending > 0) {
    const see = `aviso deliveries --endpoint ${endpointId} --status pending`;
    note(
      `Not arrived yet: ${recovery.pending} of ${recovery.queued}. They are still being tried, and may yet fail. \`${see}\` lists them.`,
    );
  }
  if (recovery.failed > 0) {
    const see = `aviso deliveries --endpoint ${endpointId} --status failed`;
    throw new Error(`Failed: ${recovery.failed} of ${recovery.queued}. \`${see}\` lists them.`);
  }
  // A recovery of a shorter period can deliver all that it queued, and still leave the endpoint lacking.
  if (options.wait) await warnOfMissed(client, endpointId);
}

function isInProgress({ status, pending }: Recovery): boolean {
  return status === 'running' || (status === 'completed' && pending > 0);
}

/** The API's `completed` and `finished_at` mean only that everything is queued. A person would take them to mean that it arrived. */
function forPeople(recovery: Recovery): object {
  const { status, queued, delivered } = recovery;
  if (status !== 'completed') return recovery;
  if (queued === 0) return { ...recovery, status: 'found nothing to send' };
  return delivered === queued
    ? recovery
    : { ...recovery, status: 'queued, but not all delivered', finished_at: null };
}
