import { Kafka, type TopicAudit } from '@aviso/kafka';
import type { Settings } from '@aviso/settings';
import { type Check, check, type Finding, skipped } from './check';

const CONNECT =
  'Start Kafka, or correct AVISO_KAFKA_BROKERS and the TLS and SASL variables. The addresses that the brokers advertise must be reachable too.';

const DESCRIBE = "Check that Aviso's Kafka user may read and describe the groups that start with its prefix.";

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

  const { missingTopics } = await inspection;
  const topics = await check('topics', CONNECT, async () =>
    judgeTopics(missingTopics, await kafka.auditTopics()),
  );
  const consumers =
    missingTopics.length === 0
      ? await check('consumers', DESCRIBE, () => examineConsumers(kafka))
      : skipped('consumers', 'topics');
  return [connection, topics, consumers];
}

function judgeTopics(missing: readonly string[], { faults, unreadable }: TopicAudit): Finding {
  const problems = faults.map(({ topic, problem, remedy }) => ({
    code: 'topic_settings',
    message: `${topic} ${problem}`,
    remedy,
  }));
  const summary = [missing.length === 0 ? 'all exist' : `${missing.length} missing`];
  if (faults.length > 0) summary.push(`${faults.length} settings to correct`);
  if (unreadable.length > 0) summary.push(`${unreadable.length} not checked without DescribeConfigs`);
  if (missing.length > 0) {
    problems.unshift({
      code: 'missing_topics',
      message: `Missing: ${missing.join(', ')}.`,
      remedy:
        "Check AVISO_TOPIC_PREFIX and the rights of Aviso's Kafka user, then start or restart any service: it creates them.",
    });
  }
  return { summary: summary.join(', '), problems };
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
