import type { AvisoClient, Schemas } from '@aviso/client';
import type { Command } from 'commander';
import { parseCount, readId } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';
import { type Cell, note, say, sayJson, sayJsonText, sayResource, sayTable } from '../process/terminal';
import { type FilterFlags, filterQuery, withFilters } from './delivery-filters';
import { addExportCommand } from './export-deliveries';
import { describeStatus, trace } from './trace';

const SHOWN_CHARACTERS = 200;

export function addDeliveriesCommand(program: Command): void {
  const deliveries = clientCommand(program, 'deliveries').description(
    "list, export, inspect and resend a tenant's deliveries",
  );
  const options = deliveries.opts<ClientOptions>();

  withFilters(deliveries.command('list', { isDefault: true }))
    .description('list them, newest first (the default; "list --help" shows its filters)')
    .option('--limit <count>', 'at most so many', parseCount, 25)
    .action(async ({ limit, ...filters }: FilterFlags & { limit: number }) => {
      const client = await connect(options, 'tenant');
      const query = filterQuery(filters);
      await printList(
        (size) => client.pages('GET /v1/deliveries', { query: { ...query, limit: size } }),
        options,
        {
          limit,
          columns: {
            ID: ({ id }) => id,
            CREATED: ({ created_at }) => created_at,
            STATUS: describeStatus,
            ATTEMPTS: ({ attempt_count }) => attempt_count,
            TYPE: ({ type }) => type,
            ENDPOINT: ({ endpoint_id }) => endpoint_id,
            SUBJECT: ({ subject }) => subject,
          },
          rareColumns: { ORIGIN: ({ origin_tenant_id }) => origin_tenant_id },
        },
      );
      if ((filters.event ?? filters.subject) && !options.json)
        note(
          'An event that was not sent has no delivery. `aviso deliveries trace <id>` shows those too, and why.',
        );
    });

  addExportCommand(deliveries);

  deliveries
    .command('show <id>')
    .description('show one, with its data and attempts')
    .action(async (id: string) => showDelivery(await connect(options, 'tenant'), id, options));

  deliveries
    .command('body <id>')
    .description('write the exact body that an attempt sent')
    .option('--attempt <number>', 'of this attempt', parseCount, 1)
    .action(async (id: string, { attempt }: { attempt: number }) =>
      showBody(await connect(options, 'tenant'), id, attempt, options),
    );

  deliveries
    .command('trace <id>')
    .description("say what became of an event, or of a document's events, and why one was not sent")
    .action(async (id: string) => trace(await connect(options, 'tenant'), id, options));

  deliveries
    .command('resend <id>')
    .description('send one again')
    .action(async (id: string) => {
      const client = await connect(options, 'tenant');
      sayResource(
        await client.request('POST /v1/deliveries/{id}/resend', { path: { id: readId(id) } }),
        options,
      );
    });
}

export async function showDelivery(client: AvisoClient, id: string, options: ClientOptions): Promise<void> {
  const { body, json } = await client.send('GET /v1/deliveries/{id}', { path: { id: readId(id) } });
  if (options.json) return sayJsonText(json.text);

  const { attempts, ...fields } = body;
  sayResource({ ...fields, data: json.member('data')?.text.replace(/[\t\r\n]\s*/g, ' ') }, options);
  if (attempts.length === 0) return;
  say('');
  sayTable([
    ['ATTEMPT', 'STARTED', 'TOOK', 'RESULT', 'URL', 'ADDRESS', 'RESPONSE'],
    ...attempts.map((attempt) => [
      attempt.number,
      attempt.started_at,
      `${attempt.duration_ms} ms`,
      attempt.status_code ?? (attempt.succeeded ? 'confirmed' : attempt.error),
      attempt.url,
      attempt.remote_address,
      describeResponse(attempt),
    ]),
  ]);
}

/** A redirect's body seldom says anything, and its `Location` is what explains it. */
function describeResponse({ status_code, response_headers, response_excerpt }: Schemas['AttemptView']): Cell {
  const location = String(status_code).startsWith('3') && response_headers?.location;
  return (location ? `Location: ${location}` : response_excerpt)
    ?.replace(/\s+/g, ' ')
    .slice(0, SHOWN_CHARACTERS);
}

/** A pipe or a file gets the very bytes. A terminal gets them escaped, as it does all of users' text. */
async function showBody(
  client: AvisoClient,
  id: string,
  number: number,
  { json }: ClientOptions,
): Promise<void> {
  const request = await client.request('GET /v1/deliveries/{id}/attempts/{number}/request', {
    path: { id: readId(id), number: String(number) },
  });
  if (json) return sayJson(request);
  if (!request.exact)
    note('This attempt recorded no hash, so the body that it sent may have differed from this.');
  if (process.stdout.isTTY) sayJsonText(request.body);
  else process.stdout.write(request.body);
}
