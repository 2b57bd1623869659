import { Kafka } from '@aviso/kafka';
import type { Settings } from '@aviso/settings';
import { type Check, check, type Finding, skipped } from './check';

const CONNECT =
  'Start Kafka, or correct AVISO_KAFKA_BROKERS. The addresses that the brokers advertise must be reachable too.';

/** Each of these services reads in the consumer group of its name. */
const CONSUMERS = {
  fanout: 'events published to Kafka wait',
  dispatcher: 'nothing is delivered',
  subscriptions: 'endpoints that are gone are not disabled',
};

export async function checkKafka(settings: Settings['kafka']): Promise<Check[]> {
  const kafka = new Kafka(settings);
  const inspection = kafka.inspect();
  const connection = await check('kafka', CONNECT, async () => {
    await inspection;
    return { summary: `connected to ${settings.brokers.join(', ')}` };
  });
  if (connection.status !== 'ok')
    return [connection, skipped('topics', 'kafka'), skipped('consumers', 'kafka')];

  const topics = await check('topics', CONNECT, async () => judgeTopics((await inspection).missingTopics));
  const consumers =
    topics.status === 'ok'
      ? await check('consumers', CONNECT, () => examineConsumers(kafka))
      : skipped('consumers', 'topics');
  return [connection, topics, consumers];
}

function judgeTopics(missing: readonly string[]): Finding {
  if (missing.length === 0) return { summary: 'all exist' };
  const message = `Missing: ${missing.join(', ')}.`;
  const remedy = 'Check AVISO_TOPIC_PREFIX, then start or restart any service: it creates them.';
  return { summary: `${missing.length} missing`, problems: [{ code: 'missing_topics', message, remedy }] };
}

async function examineConsumers(kafka: Kafka): Promise<Finding> {
  const groups = await Promise.all(
    Object.entries(CONSUMERS).map(async ([service, harm]) => ({
      service,
      harm,
      members: await kafka.countMembers(service),
    })),
  );
  return {
    summary: groups.map(({ service, members }) => `${service} ${members}`).join(', '),
    problems: groups
      .filter(({ members }) => members === 0)
      .map(({ service, harm }) => ({
        code: `no_${service}`,
        message: `No ${service} service is reading from Kafka, so ${harm}.`,
        remedy: `Run \`aviso serve ${service}\`, or read its log if it is running.`,
      })),
  };
}
