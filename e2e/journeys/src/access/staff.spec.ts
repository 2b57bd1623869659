import { bodyOf, SERVICES, useInstallation } from '@aviso/harness';

// One installation, set up as a provider with staff and customers sets it up. Whatever a feature needs before the
// services start goes in a `beforeAll` above `useInstallation`, which puts its variables here.
const env: Record<string, string> = {};

const aviso = useInstallation({ layout: [SERVICES], env });

describe('staff sign-in', () => {
  test('the admin key works beside it', async () => {
    expect(bodyOf(await aviso.admin.get('/v1/me'))).toMatchObject({ kind: 'admin' });
  });
});
