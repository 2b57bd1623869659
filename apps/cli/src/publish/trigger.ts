import { cutMembers, RawJson, writeJson } from '@aviso/raw-json';
import type { Command } from 'commander';
import { closest } from 'fastest-levenshtein';
import { type Api, ApiError, route } from '../client/api';
import { clientCommand, type ClientOptions, connect, DEMO_TENANT, givenKey } from '../client/connection';
import { printable, say, sayJson } from '../client/terminal';
import { UsageError } from '../failure';
import { list } from '../operations/listing';

interface TriggerOptions extends ClientOptions {
  readonly subject?: string;
}

interface EventType {
  readonly type: string;
  readonly description: string | null;
}

export function register(program: Command): void {
  clientCommand(program, 'trigger', 'whose event it is')
    .description("publish an event type's sample from the catalogue (admin)")
    .argument('[type]', 'such as invoice.issued; without one, the types are listed')
    .option('--subject <subject>', 'the document that it is about')
    .action((type: string | undefined, options: TriggerOptions) =>
      type ? trigger(type, options) : listTypes(options),
    );
}

async function listTypes(options: ClientOptions): Promise<void> {
  return list<EventType>(await connect(options, 'tenant'), options, {
    path: '/v1/event-types',
    columns: { TYPE: ({ type }) => type, DESCRIPTION: ({ description }) => description },
  });
}

async function trigger(wanted: string, options: TriggerOptions): Promise<void> {
  const { tenant = givenKey(options) ? undefined : DEMO_TENANT, environment = 'test', subject } = options;
  if (tenant === undefined)
    throw new UsageError('Give --tenant. A trigger needs the admin key, to read and to publish.');
  const entry = await readType(await connect(options, 'tenant'), wanted);
  const { type, sample } = JSON.parse(entry.toString()) as EventType & { sample: object | null };
  const data = cutMembers(entry).find(({ name }) => name === 'sample');
  if (!sample || !data)
    throw new Error(printable(`${type} has no sample. Add one to the catalogue, or use aviso publish.`));

  const event = { tenant_id: tenant, environment, type, subject };
  const body = Buffer.from(writeJson({ ...event, data: new RawJson(data.bytes) }));
  const api = await connect(options, 'publisher');
  const { id } = await api.json<{ id: string }>('POST', '/v1/events', { body });
  if (options.json) sayJson({ id, ...event });
  else say(`Published ${id}: ${type} for ${tenant} (${environment}).`);
}

async function readType(api: Api, wanted: string): Promise<Buffer> {
  try {
    return await api.bytes('GET', route`/v1/event-types/${wanted}`);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 404) throw error;
    const { data } = await api.json<{ data: EventType[] }>('GET', '/v1/event-types', {
      query: { limit: 250 },
    });
    const hint =
      data.length > 0
        ? ` The nearest is ${closest(
            wanted,
            data.map(({ type }) => type),
          )}.`
        : '';
    throw new UsageError(
      printable(`The catalogue has no type ${wanted}.${hint} "aviso trigger" lists them.`),
    );
  }
}
