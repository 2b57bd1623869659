import { SIGNINGS } from '@aviso/profiles';
import { type Command, Option } from 'commander';
import { parseCount, parseFilled, parseList, parseSeconds, parseTime, TIME_HELP } from '../client/arguments';
import { clientCommand, type ClientOptions } from '../client/connection';
import { type Lifetime, runUntilStopped } from '../process/lifetime';
import { note, say, sayJson } from '../process/terminal';
import { type FollowedEvent, followFeed } from './feed-follower';
import { type ChosenTarget, chooseTarget, type TargetOptions } from './forward-target';
import { Forwarder, type Forwarding } from './forwarder';
import { LostPlaceError } from './place';
import { type StartOptions, startWithoutState, startWithState } from './starting';
import { StateFile } from './state-file';

interface ListenOptions extends TargetOptions, StartOptions {
  readonly state?: string;
  readonly stopOnFailure?: boolean;
  readonly acceptGap?: boolean;
}

const POLL_MS = 250;
/** Listeners with a state run all day, in their thousands, so each asks Aviso less often. */
const UNATTENDED_POLL_MS = 1000;

export function addListenCommand(program: Command): void {
  clientCommand(program, 'listen')
    .description("post a tenant's events to a local server, signed as real deliveries are")
    .requiredOption('--forward-to <url>', 'such as http://localhost:3000/hook')
    .option('--profile <name>', 'the wire format (default: AVISO_DEFAULT_PROFILE, or standard)')
    .option('--secret <secret>', 'signs with this (default: AVISO_SECRET, or one that is printed)')
    .addOption(
      new Option('--signing <kind>', 'of the secret that it makes (default: hmac)').choices(SIGNINGS),
    )
    .option('--events <patterns>', "such as 'invoice.*,document.rejected' (default: all)", parseList)
    .option('--since <time>', `start earlier than now: ${TIME_HELP}`, parseTime)
    .option('--attempts <count>', 'for an event that the server fails', parseCount, 3)
    .option('--timeout <duration>', 'for one attempt; raise it to sit at a breakpoint', parseSeconds, 15)
    .option(
      '--state <file>',
      'keeps the place and the secret, to go on after a restart with no gap',
      parseFilled,
    )
    .option('--stop-on-failure', 'exit at an event that the server fails, instead of passing it by')
    .option('--accept-gap', 'go on even though Aviso no longer has the events at the place')
    .action((options: ListenOptions) => runUntilStopped((lifetime) => listen(options, lifetime)));
}

async function listen(options: ListenOptions, { signal, onStop }: Lifetime): Promise<void> {
  const file = options.state === undefined ? undefined : await StateFile.lock(options.state.trim());
  if (file) onStop(file.release);
  const saved = file?.read();
  const target = chooseTarget(options, saved?.secret);
  const { pages, from, keep } = await (file
    ? startWithState({ file, saved, secret: target.secret }, options, signal)
    : startWithoutState(options, signal));

  announce(target, saved?.secret === target.verifyingKey, options);
  if (saved) {
    const aside = options.since ? ' --since counts only at the first start.' : '';
    note(`Going on from the place in ${options.state}.${aside}`);
  }
  const pollMs = file ? UNATTENDED_POLL_MS : POLL_MS;
  const events = followFeed(pages, { from, keep, pollMs, acceptsGap: options.acceptGap ?? false, signal });
  await forwardAll(events, new Forwarder(target, signal), options).catch((error: unknown) => {
    if (!(error instanceof LostPlaceError && file)) throw error;
    throw new Error(
      `${error.message} To go on with the events that Aviso has, start once with --accept-gap.`,
    );
  });
}

/** A service's output goes to a log, so a secret that the state already holds is not printed again. */
function announce(
  { url, profile, verifyingKey }: ChosenTarget,
  isInState: boolean,
  { json }: ClientOptions,
): void {
  if (json) return sayJson({ forward_to: url.href, profile: profile.name, secret: verifyingKey });
  const secret = isInState ? "the state's secret" : verifyingKey;
  say(`Forwarding to ${url.href} in the ${profile.name} profile, signed with ${secret}`);
}

async function forwardAll(
  events: AsyncIterable<FollowedEvent>,
  forwarder: Forwarder,
  options: ListenOptions,
): Promise<void> {
  const counts = { delivered: 0, retrying: 0, failed: 0 };
  let firstPassedBy: FollowedEvent | undefined;
  let inHand: FollowedEvent | undefined;
  try {
    for await (inHand of events) {
      for await (const forwarding of forwarder.forward(inHand)) {
        show(inHand, forwarding, options);
        counts[forwarding.outcome]++;
        if (forwarding.outcome !== 'failed') continue;
        if (options.stopOnFailure) throw new Error(`Stopped at ${inHand.id}, which the server failed.`);
        firstPassedBy ??= inHand;
      }
      inHand = undefined;
    }
  } finally {
    note(`${counts.delivered} delivered, ${counts.failed} failed.`);
    const hasState = options.state !== undefined;
    const missed = firstPassedBy ?? (hasState ? undefined : inHand);
    if (missed) {
      const how = `--since ${missed.acceptedAt}${hasState ? ', without --state' : ''}`;
      note(`${missed.id} was the first not delivered. To start from it: ${how}`);
    }
    if (hasState && inHand) note(`The next start begins with ${inHand.id}.`);
  }
}

function show(
  { id, type, subject, originTenantId, acceptedAt }: FollowedEvent,
  forwarding: Forwarding,
  { json }: ClientOptions,
): void {
  const origin_tenant_id = originTenantId ?? undefined;
  if (json) return sayJson({ id, type, subject, origin_tenant_id, accepted_at: acceptedAt, ...forwarding });
  const { outcome, status_code, error, duration_ms, response_excerpt } = forwarding;
  const said =
    outcome !== 'delivered' && response_excerpt ? `  ${response_excerpt.replace(/\s+/g, ' ')}` : '';
  const time = new Date().toTimeString().slice(0, 8);
  const what = originTenantId ? `${type} of ${originTenantId}` : type;
  say(`${time}  ${outcome.padEnd(9)}  ${id}  ${what}  ${status_code ?? error}  ${duration_ms} ms${said}`);
}
