import { type Command, InvalidArgumentError } from 'commander';
import { parseCount, parseList } from '../client/arguments';

export function withSettings(command: Command): Command {
  return command
    .option('--events <patterns>', "such as 'invoice.*,document.rejected'", parseList)
    .option('--description <text>', 'a note for people')
    .option('--profile <name>', 'its wire format')
    .option('--retry-schedule <waits>', 'such as 2s,1m,1h', parseList)
    .option('--timeout-seconds <seconds>', 'for one attempt', parseCount)
    .option('--rate-limit <count>', 'requests a second', parseCount)
    .option('--max-concurrency <count>', 'requests at once', parseCount)
    .option(
      '--filter <json>',
      'only events whose data matches, such as \'{"emitter_id": "emi_1"}\'',
      parseFilter,
    )
    .option('--no-filter', 'remove the filter')
    .option('-H, --headers <line>', "such as 'Authorization: Bearer …'; repeat it for more", parseHeader)
    .option('--no-headers', 'remove its headers')
    .option('--ordered', "send each subject's events in order")
    .option('--no-ordered', 'send them in any order');
}

/** Each setting's option is named for its field. */
export function fieldsOf(settings: object): object {
  return Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [
      name.replace(/[A-Z]/g, '_$&').toLowerCase(),
      value === false && name !== 'ordered' ? null : value,
    ]),
  );
}

function parseFilter(text: string): unknown {
  try {
    // Commander takes a null for no value at all.
    return JSON.parse(text) ?? false;
  } catch {
    throw new InvalidArgumentError('It must be JSON, such as {"emitter_id": ["emi_1", "emi_2"]}.');
  }
}

function parseHeader(line: string, earlier: object = {}): object {
  const [name = '', ...value] = line.split(':');
  if (value.length === 0) throw new InvalidArgumentError("It must be 'Name: value'.");
  return { ...earlier, [name.trim()]: value.join(':').trim() };
}
