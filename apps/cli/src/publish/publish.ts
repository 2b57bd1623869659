import { randomBytes } from 'node:crypto';
import { type Command, InvalidArgumentError } from 'commander';
import { openInput } from '../client/arguments';
import { clientCommand, type ClientOptions, connect, DEMO_TENANT, givenKey } from '../client/connection';
import { ExitCode } from '../process/failure';
import { note, say, sayJson, showProgress } from '../process/terminal';
import { Batches, type LineResult } from './batches';
import { completeEvent } from './complete-event';
import { type ReadEvent, EventReader } from './event-reader';
import { RunKeys } from './run-keys';

interface PublishOptions extends ClientOptions {
  readonly run?: string;
}

export function addPublishCommand(program: Command): void {
  clientCommand(program, 'publish', 'the tenant of events that name none')
    .description('publish the events of a JSON or JSON Lines file')
    .argument('[file]', 'one event, an array, {"events": […]} or JSON Lines (default: standard input)')
    .option(
      '--run <name>',
      'names this run: repeating it publishes no event twice (default: a new name)',
      parseRun,
    )
    .action(publish);
}

function parseRun(text: string): string {
  if (/^[^\p{Cc}]{1,200}$/u.test(text)) return text;
  throw new InvalidArgumentError('It must be 1 to 200 characters.');
}

async function publish(file: string | undefined, options: PublishOptions): Promise<void> {
  const client = await connect(options, 'publisher');
  const input = await openInput(file);
  const run = options.run ?? `run_${randomBytes(8).toString('hex')}`;
  const asked = { tenant_id: options.tenant, environment: options.environment };
  const defaults: Record<string, string> = givenKey(options)
    ? {}
    : { tenant_id: DEMO_TENANT, environment: 'test' };
  const report = new RunReport(run, options);
  const batches = new Batches(client, (result) => report.count(result));
  const keys = new RunKeys(run);

  const send = async (entries: ReadEvent[]): Promise<void> => {
    for (const entry of entries) {
      const event = 'fault' in entry ? entry.fault : completeEvent(entry.bytes, { asked, defaults, keys });
      if (typeof event === 'string') report.count({ line: entry.line, error: event });
      else await batches.add({ line: entry.line, bytes: event });
    }
    // Nothing waits for a full batch: the input may be a pipe that stays open.
    await batches.flush();
  };

  // The run's name is printed first, so that the user has it however the run ends.
  note(`To repeat this run and publish nothing twice, use --run ${run}`);
  const reader = new EventReader();
  try {
    for await (const chunk of input) await send(reader.push(chunk as Buffer));
    await send(reader.end());
  } catch (error) {
    report.sum({ finished: false });
    throw error;
  }
  report.sum({ finished: true });
  if (report.isEmpty) throw new Error('The input holds no events.');
}

class RunReport {
  private published = 0;
  private refused = 0;
  private lastId = '';

  constructor(
    private readonly run: string,
    private readonly options: ClientOptions,
  ) {}

  get isEmpty(): boolean {
    return this.published + this.refused === 0;
  }

  count(result: LineResult): void {
    if (this.options.json) sayJson(result);
    if ('id' in result) {
      this.lastId = result.id;
      if (++this.published % 100 === 0 && !this.options.json)
        showProgress(`Line ${result.line}: ${this.counts}`);
      return;
    }
    this.refused++;
    process.exitCode = ExitCode.failure;
    if (!this.options.json) note(`Line ${result.line}: ${result.error}`);
  }

  sum({ finished }: { finished: boolean }): void {
    const { run, published, refused } = this;
    showProgress('');
    if (this.options.json) sayJson({ run, published, refused, finished });
    else if (!finished) say(`Stopped before the end: ${this.counts}.`);
    else say(published === 1 && refused === 0 ? `Published ${this.lastId}.` : `${this.counts}.`);
  }

  private get counts(): string {
    return `${this.published} published, ${this.refused} refused`;
  }
}
