import type { Command } from 'commander';
import { exitCodeOf, newProgram } from './process/program';

type LoadCommands = () => Promise<(program: Command) => void>;

/** A run loads only the code of the command that it names. Help, and a mistyped name, load every command. */
const COMMANDS: [names: string[], load: LoadCommands][] = [
  [['dev', 'serve', 'infra', 'doctor'], async () => (await import('./server-commands.js')).addServerCommands],
  [
    ['migrate', 'rebuild', 'rotate-key', 'replay'],
    async () => (await import('./upkeep/upkeep.js')).addUpkeepCommands,
  ],
  [['mail'], async () => (await import('./upkeep/mail.js')).addMailCommand],
  [['sources'], async () => (await import('./sources/sources.js')).addSourcesCommand],
  [['listen'], async () => (await import('./listen/listen.js')).addListenCommand],
  [['publish'], async () => (await import('./publish/publish.js')).addPublishCommand],
  [['trigger'], async () => (await import('./publish/trigger.js')).addTriggerCommand],
  [['verify'], async () => (await import('./verify/verify.js')).addVerifyCommand],
  [['tenants'], async () => (await import('./operations/tenants.js')).addTenantsCommand],
  [['keys'], async () => (await import('./operations/keys.js')).addKeysCommand],
  [['sessions'], async () => (await import('./operations/sessions.js')).addSessionsCommand],
  [['endpoints'], async () => (await import('./operations/endpoints.js')).addEndpointsCommand],
  [['import'], async () => (await import('./import/import.js')).addImportCommand],
  [['deliveries'], async () => (await import('./operations/deliveries.js')).addDeliveriesCommand],
  [['recover'], async () => (await import('./operations/recover.js')).addRecoverCommand],
  [['audit'], async () => (await import('./operations/audit-log.js')).addAuditLogCommand],
  [['search'], async () => (await import('./operations/search.js')).addSearchCommand],
  [['evidence'], async () => (await import('./evidence/evidence.js')).addEvidenceCommand],
];

async function run(): Promise<void> {
  const program = newProgram();
  const named = COMMANDS.filter(([names]) => names.includes(process.argv[2] ?? ''));
  for (const [, load] of named.length > 0 ? named : COMMANDS) (await load())(program);
  await program.parseAsync();
}

/** Exits once all output has been written. Exiting at once would cut it short for a slow reader of a pipe. */
function exit(code: typeof process.exitCode): void {
  process.stdout.write('', () => process.stderr.write('', () => process.exit(code)));
}

// A reader such as `head` may leave early. The command still runs to its end, so that its exit code means what it says.
process.stdout.on('error', () => undefined);

run().then(
  () => exit(process.exitCode),
  (error: unknown) => exit(exitCodeOf(error)),
);
