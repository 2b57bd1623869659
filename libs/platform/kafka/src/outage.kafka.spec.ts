import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, startKafka } from '@aviso/local-infra';
import { eventually } from '@aviso/testbed';
import { TestBed } from '../test/test-bed';

let place;
let broker;
let bed;

beforeAll(async () => {
  place = { folder: await mkdtemp(join(tmpdir(), 'aviso-test-')), port: await freePort(), disposable: true };
  // Recovery must not wait for the crashed session to time out.
  bed = new TestBed(`127.0.0.1:${place.port}`, 300_000);
});

afterAll(async () => {
  await bed.closeAll();
  await broker?.kill();
  await rm(place.folder, { recursive: true, force: true });
});

test('everything starts without a broker, and resumes unaided after it crashes', async () => {
  const kafka = bed.connect();
  const send = (value) => kafka.send([{ topic: 'events', key: 'k', value }]);
  const member = await bed.consume({ group: 'outage', topics: ['events'] });
  const starting = startKafka(place).then((started) => (broker = started));
  expect(member.state()).toBe('starting');

  await starting;
  await member.joined();
  await send('before');
  await eventually(() => expect(member.values()).toEqual(['before']));

  await broker.kill();
  await Promise.all([
    expect(send('during')).rejects.toThrow(),
    expect(kafka.inspect()).rejects.toThrow('ECONNREFUSED'),
    eventually(() => expect(member.state()).toBe('disconnected')),
  ]);

  broker = await startKafka(place);
  await eventually(() => send('after'));
  await eventually(() => expect(member.values()).toContain('after'), { timeoutMs: 20_000 });
  expect(member.state()).toBe('connected');
  expect(member.values()).not.toContain('during');
  expect(bed.complaints.length).toBeLessThan(5);

  await broker.kill();
  broker = undefined;
  await member.close();
  expect(member.state()).toBe('disconnected');
});
