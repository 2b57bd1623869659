import type { Schemas } from '@aviso/client';
import type { Command } from 'commander';
import { parseCount, parseFilled, parseTime, TIME_HELP } from '../client/arguments';
import { checkRealm, clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';

type Entry = Schemas['AuditEntryView'];

interface AuditFlags extends ClientOptions, Partial<Record<'actor' | 'target' | 'since' | 'until', string>> {
  readonly action?: Entry['action'];
  readonly limit: number;
}

export function addAuditLogCommand(program: Command): void {
  clientCommand(program, 'audit', "only this tenant's entries")
    .description('list the audit log, newest first: who changed, resent or read what')
    .option('--actor <name>', 'by this key or person, given as an id or a whole name', parseFilled)
    .option('--action <action>', 'of this action, such as endpoint.secret_revealed', parseFilled)
    .option('--target <id>', 'about this endpoint, delivery, document or key', parseFilled)
    .option('--since <time>', TIME_HELP, parseTime)
    .option('--until <time>', 'likewise', parseTime)
    .option('--limit <count>', 'at most so many', parseCount, 25)
    .action(listEntries);
}

async function listEntries(flags: AuditFlags): Promise<void> {
  const { actor, action, target, since, until, tenant: tenant_id, environment } = flags;
  const query = { actor, action, target, since, until, tenant_id, environment };
  const client = await connect(flags, 'admin');
  if (tenant_id ?? environment) await checkRealm(client, flags);
  await printList((limit) => client.pages('GET /v1/audit', { query: { ...query, limit } }), flags, {
    limit: flags.limit,
    columns: {
      TIME: (entry) => entry.occurred_at,
      ACTOR: (entry) => (entry.made_by ? `${entry.actor} (link by ${entry.made_by})` : entry.actor),
      ACTION: (entry) => entry.action,
      TENANT: (entry) => entry.tenant_id,
      ENVIRONMENT: (entry) => entry.environment,
      TARGET: (entry) => entry.target,
      DETAILS: describeDetails,
    },
  });
}

function describeDetails({ details }: Entry): string {
  return Object.entries(details)
    .map(([name, value]) => `${name}=${String(value)}`)
    .join(' ');
}
