import { SERVICES, useInstallation } from '@aviso/harness';
import { useBrowser } from './browser';
import { auditCases } from './cases/audit';
import { documentCases } from './cases/documents';
import { sessionCases } from './cases/sessions';
import { healthCases } from './cases/health';
import { rejectedCases } from './cases/rejected';
import { editingCases } from './cases/editing';
import { exportCases } from './cases/exports';
import { partnerCases } from './cases/partners';
import { recoveryCases } from './cases/recoveries';
import { roleCases } from './cases/roles';
import { tenantCases } from './cases/tenants';
import { searchCases } from './cases/search';
import type { Stage } from './cases/stage';

const stage: Stage = {
  aviso: useInstallation({ layout: [SERVICES] }),
  open: useBrowser(),
  panel: (path = '') => `${stage.aviso.processes[0].url}/panel${path}`,
  async signIn(key, path, options) {
    const page = await stage.open(stage.panel(path), options);
    await page.locator('input[name=key]').fill(key);
    await page.keyboard.press('Enter');
    return page;
  },
};
describe('documents', () => documentCases(stage));

describe('sessions', () => sessionCases(stage));
describe('roles', () => roleCases(stage));
describe('tenants', () => tenantCases(stage));
describe('health', () => healthCases(stage));
describe('rejected records', () => rejectedCases(stage));
describe('editing', () => editingCases(stage));
describe('exports', () => exportCases(stage));
describe('partners', () => partnerCases(stage));
describe('recoveries', () => recoveryCases(stage));
describe('audit log', () => auditCases(stage));
describe('search', () => searchCases(stage));
