import { cutMembers } from '@aviso/raw-json';
import { type Command, Option } from 'commander';
import { type Api, route } from '../client/api';
import { parseCount, parseFilled, parseTime, TIME_HELP } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { say, sayJsonText, sayResource, sayTable } from '../client/terminal';
import { list } from './listing';

export interface Delivery {
  readonly id: string;
  readonly endpoint_id: string;
  readonly type: string;
  readonly subject: string | null;
  readonly status: string;
  readonly reason: string | null;
  readonly attempt_count: number;
  readonly next_attempt_at: string | null;
  readonly created_at: string;
}

interface Attempt {
  readonly number: number;
  readonly started_at: string;
  readonly duration_ms: number;
  readonly status_code: number | null;
  readonly error: string | null;
  readonly response_excerpt: string | null;
}

type Filters = Partial<
  Record<'endpoint' | 'event' | 'subject' | 'type' | 'status' | 'since' | 'until', string>
>;

const SHOWN_CHARACTERS = 200;

export function register(program: Command): void {
  const deliveries = clientCommand(program, 'deliveries').description(
    "list, inspect and resend a tenant's deliveries",
  );
  const options = deliveries.opts<ClientOptions>();

  deliveries
    .command('list', { isDefault: true })
    .description('list them, newest first (the default; "list --help" shows its filters)')
    .addOption(new Option('--status <status>', 'in this state').choices(['pending', 'delivered', 'failed']))
    .option('--endpoint <id>', 'to this endpoint', parseFilled)
    .option('--event <id>', 'of this event', parseFilled)
    .option('--subject <subject>', 'about this document', parseFilled)
    .option('--type <type>', 'of this exact event type', parseFilled)
    .option('--since <time>', TIME_HELP, parseTime)
    .option('--until <time>', 'likewise', parseTime)
    .option('--limit <count>', 'at most so many', parseCount, 25)
    .action(async ({ limit, endpoint, event, ...filters }: Filters & { limit: number }) =>
      list<Delivery>(await connect(options, 'tenant'), options, {
        path: '/v1/deliveries',
        query: { ...filters, endpoint_id: endpoint, event_id: event },
        limit,
        columns: {
          ID: ({ id }) => id,
          CREATED: ({ created_at }) => created_at,
          STATUS: ({ status, reason }) => (reason ? `${status} (${reason})` : status),
          ATTEMPTS: ({ attempt_count }) => attempt_count,
          TYPE: ({ type }) => type,
          ENDPOINT: ({ endpoint_id }) => endpoint_id,
          SUBJECT: ({ subject }) => subject,
        },
      }),
    );

  deliveries
    .command('show <id>')
    .description('show one, with its data and attempts')
    .action(async (id: string) => showDelivery(await connect(options, 'tenant'), id, options));

  deliveries
    .command('resend <id>')
    .description('send one again')
    .action(async (id: string) => {
      const api = await connect(options, 'tenant');
      sayResource(await api.json<object>('POST', route`/v1/deliveries/${id}/resend`), options);
    });
}

export async function showDelivery(api: Api, id: string, options: ClientOptions): Promise<void> {
  const bytes = await api.bytes('GET', route`/v1/deliveries/${id}`);
  if (options.json) return sayJsonText(bytes.toString());

  const { attempts, ...fields } = JSON.parse(bytes.toString()) as Delivery & { attempts: Attempt[] };
  const data = cutMembers(bytes).find(({ name }) => name === 'data');
  sayResource({ ...fields, data: data?.bytes.toString().replace(/[\t\r\n]\s*/g, ' ') }, options);
  if (attempts.length === 0) return;
  say('');
  sayTable([
    ['ATTEMPT', 'STARTED', 'TOOK', 'RESULT', 'RESPONSE'],
    ...attempts.map((attempt) => [
      attempt.number,
      attempt.started_at,
      `${attempt.duration_ms} ms`,
      attempt.status_code ?? attempt.error,
      attempt.response_excerpt?.replace(/\s+/g, ' ').slice(0, SHOWN_CHARACTERS),
    ]),
  ]);
}
