import type { Command } from 'commander';
import { readId } from '../client/arguments';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { printList } from '../client/listing';
import { UsageError } from '../process/failure';
import { sayResource } from '../process/terminal';

export function addSessionsCommand(program: Command): void {
  const sessions = clientCommand(
    program,
    'sessions',
    'not for sessions, which hold in every tenant',
  ).description('list and revoke the sessions of staff who have signed in (admin)');
  const options = sessions.opts<ClientOptions>();
  sessions.hook('preAction', () => {
    if (options.tenant || options.environment)
      throw new UsageError('A session holds in every tenant: leave out --tenant and --environment.');
  });

  sessions
    .command('list', { isDefault: true })
    .description('list the sessions that have not ended')
    .action(async () => {
      const client = await connect(options, 'admin');
      return printList((limit) => client.pages('GET /v1/sessions', { query: { limit } }), options, {
        columns: {
          ID: (session) => session.id,
          NAME: (session) => session.name,
          ROLE: (session) => session.role,
          STARTED: (session) => session.created_at,
          EXPIRES: (session) => session.expires_at,
        },
      });
    });

  sessions
    .command('revoke <id>')
    .description('end a session, by its id')
    .action(async (id: string) => {
      const client = await connect(options, 'admin');
      await client.request('DELETE /v1/sessions/{id}', { path: { id: readId(id) } });
      sayResource({ id, revoked: true }, options);
    });
}
