import { randomBytes } from 'node:crypto';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Daemon, startDaemon, stopOrphan } from '../processes/daemon';
import { assertPortFree, freePort, LOOPBACK } from '../processes/ports';
import { type Command, run } from '../processes/run';
import { type Launch, type Server, type ServerOptions, startInFolder } from '../processes/server';
import { type Container, startContainer } from '../programs/containers';
import { findKafka, KAFKA_VERSION, type KafkaPrograms } from './programs';

const KAFKA: Daemon = { name: 'Kafka', stopSignal: 'SIGTERM', readyLine: 'Kafka Server started' };

const JVM_FLAGS = [
  '-Xmx512m',
  '-Djava.net.preferIPv4Stack=true',
  '-Dorg.slf4j.simpleLogger.showDateTime=true',
  '-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss.SSS',
  '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn',
  '-Dorg.slf4j.simpleLogger.log.kafka.server.KafkaRaftServer=info',
];

/** A broker that lives for a test would spend more on optimising its code than it could win back. */
const SHORT_LIVED_FLAGS = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

export interface LocalKafka extends Server {
  readonly brokers: string[];
}

/** Settings for a broker that has more listeners or belongs to a cluster. A broker in a container ignores them. */
export interface BrokerTuning {
  /** These override the properties of a single plaintext broker. */
  readonly properties?: Readonly<Record<string, string>>;
  readonly clusterId?: string;
  /** More arguments for `kafka-storage format`, which runs only at the first start. */
  readonly formatArgs?: readonly string[];
}

interface Placement {
  readonly listener: string;
  readonly advertisedPort: number;
  readonly controllerPort: number;
  readonly dataPath: string;
}

export function startKafka(options: ServerOptions, tuning: BrokerTuning = {}): Promise<LocalKafka> {
  return startInFolder(options, async (launch) => {
    await stopOrphan(KAFKA, launch);
    await assertPortFree(launch.port, 'AVISO_LOCAL_KAFKA_PORT');
    const programs = launch.mode === 'containers' ? undefined : await findKafka(launch);
    const server = programs
      ? await startNativeKafka(programs, launch, tuning)
      : await startContainer(container(launch.port), 'Java or Maven', launch);
    return { ...server, brokers: [`${LOOPBACK}:${launch.port}`] };
  });
}

/** One node that is both broker and controller. */
function properties({ listener, advertisedPort, controllerPort, dataPath }: Placement): [string, string][] {
  return Object.entries({
    'node.id': '1',
    'process.roles': 'broker,controller',
    listeners: `PLAINTEXT://${listener},CONTROLLER://${LOOPBACK}:${controllerPort}`,
    'advertised.listeners': `PLAINTEXT://${LOOPBACK}:${advertisedPort}`,
    'controller.listener.names': 'CONTROLLER',
    'controller.quorum.voters': `1@${LOOPBACK}:${controllerPort}`,
    'log.dirs': dataPath,
    'auto.create.topics.enable': 'false',
    'group.initial.rebalance.delay.ms': '0',
    'offsets.topic.num.partitions': '4',
    'offsets.topic.replication.factor': '1',
    'transaction.state.log.num.partitions': '4',
    'transaction.state.log.replication.factor': '1',
    'transaction.state.log.min.isr': '1',
    'share.coordinator.state.topic.replication.factor': '1',
    'share.coordinator.state.topic.min.isr': '1',
  });
}

async function startNativeKafka(
  { java, classPath }: KafkaPrograms,
  launch: Launch,
  tuning: BrokerTuning,
): Promise<Server> {
  launch.onProgress(`Starting Kafka on port ${launch.port}`);
  const command = (...args: string[]): Command => ({
    program: java,
    args: [...JVM_FLAGS, ...(launch.disposable ? SHORT_LIVED_FLAGS : []), '-cp', classPath, ...args],
    cwd: launch.folder,
  });
  const configure = async (): Promise<void> => {
    const usual = properties({
      listener: `${LOOPBACK}:${launch.port}`,
      advertisedPort: launch.port,
      controllerPort: await freePort(),
      // The path is relative, because Kafka would take a comma in the folder's name for a separator and a backslash for
      // an escape.
      dataPath: 'data',
    });
    const chosen = new Map([...usual, ...Object.entries(tuning.properties ?? {})]);
    const lines = [...chosen].map(([name, value]) => `${name}=${value}\n`);
    writeFileSync(join(launch.folder, 'server.properties'), lines.join(''));
  };

  if (!existsSync(join(launch.folder, 'data/meta.properties'))) {
    await configure();
    const { clusterId = randomBytes(16).toString('base64url'), formatArgs = [] } = tuning;
    const args = [`--cluster-id=${clusterId}`, '--config=server.properties', ...formatArgs];
    await run(command('kafka.tools.StorageTool', 'format', ...args), launch.signal);
  }
  // The controller's port is chosen at the last moment, so that it is still free.
  await configure();
  return startDaemon(KAFKA, command('kafka.Kafka', 'server.properties'), launch);
}

function container(advertisedPort: number): Container {
  const dataPath = '/var/lib/kafka/data';
  const variables = properties({ listener: ':9092', advertisedPort, controllerPort: 9093, dataPath }).map(
    ([name, value]) => [`KAFKA_${name.toUpperCase().replaceAll('.', '_')}`, value] as const,
  );
  return {
    image: `apache/kafka:${KAFKA_VERSION}`,
    port: 9092,
    dataPath,
    environment: Object.fromEntries(variables),
    readyLine: new RegExp(KAFKA.readyLine),
  };
}
