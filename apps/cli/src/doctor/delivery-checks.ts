import {
  findSetbacks,
  findStranded,
  measureSealingLag,
  type Stranding,
  type StrandingKind,
  takeStock,
} from '@aviso/ledger-history';
import { describeRollback, findRollbacks, ROLLBACK_REMEDY } from '@aviso/ledger-intake';
import type { Database } from '@aviso/postgres';
import type { Examination, Ailment } from './check';
import { examineMail } from './mail-checks';

const MOST_SETBACKS_SHOWN = 10;
/** The sealer rests between rounds, so a shorter wait is no fault, whatever the grace. */
const SEALED_WITHIN_MS = 60_000;

const RESEND = 'Resend each with POST /v1/deliveries/{id}/resend, and run this again for the next ones.';
const DISPATCH =
  "Start a dispatcher, or read the running ones' logs. Unless AVISO_SWEEP_INTERVAL is off, they then go out by themselves.";

const STRANDINGS: Record<StrandingKind, { what: string; remedy: string }> = {
  overdue: { what: 'Overdue, with nothing being sent to their endpoint', remedy: DISPATCH },
  lapsed_claim: { what: 'Claimed by a dispatcher that never reported back', remedy: DISPATCH },
  not_queued: { what: 'Pending, but missing from the queue', remedy: RESEND },
  not_pending: { what: 'In the queue, but not pending', remedy: RESEND },
  headless_line: {
    what: 'Waiting for an earlier event of their subject that is not pending',
    remedy: RESEND,
  },
};

export async function examineDeliveries(database: Database, graceMs: number): Promise<Examination> {
  const [{ pending }, strandings] = await Promise.all([takeStock(database), findStranded(database, graceMs)]);
  const stranded = strandings.reduce((sum, { count }) => sum + count, 0);
  return {
    summary: `${pending} queued, ${stranded} stranded`,
    problems: [
      ...(await examineRollbacks(database)),
      ...strandings.map(describeStranding),
      ...(await examineSealing(database, graceMs)),
      ...(await examineSetbacks(database, graceMs)),
      ...(await examineMail(database, graceMs)),
    ],
  };
}

function describeStranding({ kind, count, examples }: Stranding): Ailment {
  const named = examples.map((each) => `${each.deliveryId} (${each.tenantId}, ${each.environment})`);
  const { what, remedy } = STRANDINGS[kind];
  return { code: kind, message: `${what}: ${count}, such as ${named.join(', ')}.`, remedy };
}

async function examineRollbacks(database: Database): Promise<Ailment[]> {
  const rollbacks = await findRollbacks(database.planned);
  return rollbacks.map((each) => ({
    code: 'rolled_back',
    message: describeRollback(each),
    remedy: ROLLBACK_REMEDY,
  }));
}

async function examineSealing(database: Database, graceMs: number): Promise<Ailment[]> {
  const { seconds, tenantId } = await measureSealingLag(database.planned);
  if (seconds * 1000 < Math.max(graceMs, SEALED_WITHIN_MS)) return [];
  return [
    {
      code: 'sealing_behind',
      message: `An attempt for ${tenantId} has waited ${Math.round(seconds)} s to be sealed. Deliveries are not held up.`,
      remedy: "Start the history service, or read the running ones' logs. It then catches up by itself.",
    },
  ];
}

async function examineSetbacks(database: Database, graceMs: number): Promise<Ailment[]> {
  const lasting = (await findSetbacks(database.planned)).filter(({ seconds }) => seconds * 1000 >= graceMs);
  return lasting.slice(0, MOST_SETBACKS_SHOWN).map(({ work, tenantId, seconds, error }) => ({
    code: `failing_${work}`,
    message: `The ${work} for ${tenantId ?? 'a deleted tenant'} has failed for ${Math.round(seconds)} s: ${error}`,
    remedy: "Remove the cause. The history service tries again by itself, and other tenants' work goes on.",
  }));
}
