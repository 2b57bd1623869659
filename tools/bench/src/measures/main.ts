import { benchCommand } from '../reporting/bench-command';
import { measurementArgument, report } from '../reporting/report';
import { backlog } from './backlog';
import { bystander } from './bystander';
import { exportBesideQuietTenant } from './export';
import { frozen } from './frozen';
import { importTenants } from './import';
import { neighbours } from './neighbours';
import { outbox } from './outbox';
import { pages } from './pages';
import { receipts } from './receipts';
import { recovery } from './recovery';
import { retries } from './retries';
import { scaling } from './scaling';
import { searchAcrossTenants } from './search';

const MEASUREMENTS = {
  neighbours,
  bystander,
  frozen,
  backlog,
  retries,
  pages,
  receipts: () => receipts(),
  recovery,
  export: () => exportBesideQuietTenant(),
  import: () => importTenants(),
  search: () => searchAcrossTenants(),
  scaling,
  outbox,
};

const command = benchCommand('measure')
  .description(
    'Measures what backlogs, slow endpoints, long histories and scaling cost, each time on a private Aviso of its own.',
  )
  .addArgument(measurementArgument(MEASUREMENTS))
  .option('--only <text>', 'of bystander, frozen and outbox, only the rows whose name has this text', '')
  .parse();

void report(MEASUREMENTS, command.args, command.opts<{ only: string }>().only);
