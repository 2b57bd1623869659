import type { Command } from 'commander';
import { clientCommand, type ClientOptions, connect } from '../client/connection';
import { note, sayJson, sayTable } from '../process/terminal';

export function addSearchCommand(program: Command): void {
  clientCommand(program, 'search', 'search only this tenant')
    .argument('<text...>', "a document's, event's or delivery's id, or words of a tenant's name")
    .description('find a tenant, document, event or delivery, in all tenants')
    .action(async (words: string[], options: ClientOptions) => {
      const client = await connect(options, options.tenant ? 'tenant' : 'admin');
      const { data, has_more } = await client.request('GET /v1/search', { query: { q: words.join(' ') } });
      const matches = data.filter(
        ({ environment }) => !environment || environment === (options.environment ?? environment),
      );
      if (options.json) sayJson(matches);
      else if (matches.length === 0)
        note('Nothing matches. History that was purged or archived is not searched.');
      else
        sayTable([
          ['KIND', 'ID', 'TENANT', 'ENVIRONMENT', 'NAME'],
          ...matches.map(({ kind, id, tenant_id, environment, tenant_name }) => [
            kind,
            id,
            tenant_id,
            environment,
            tenant_name,
          ]),
        ]);
      if (has_more) note('More matches were left out. Give more of the name, or search one --tenant.');
    });
}
