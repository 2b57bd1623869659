import * as format from './formats';
import type { Variables } from './variables';

export interface KafkaSettings {
  readonly brokers: string[];
  readonly topicPrefix: string;
  readonly partitions: number;
  readonly retryPartitions: number;
  /** Undefined means three, or every broker of a smaller cluster. */
  readonly replicationFactor: number | undefined;
  readonly sessionTimeoutMs: number;
}

const topicPrefix = format.matching(
  /^[\w.-]{1,100}$/,
  'up to 100 letters, digits, dots, hyphens and underscores',
);

export function readKafkaSettings(variables: Variables): KafkaSettings {
  return {
    brokers: variables.requiredList('AVISO_KAFKA_BROKERS', format.brokerAddress),
    topicPrefix: variables.optional('AVISO_TOPIC_PREFIX', topicPrefix) ?? 'aviso',
    partitions: variables.optional('AVISO_KAFKA_PARTITIONS', format.integer(1, 1000)) ?? 12,
    retryPartitions: variables.optional('AVISO_KAFKA_RETRY_PARTITIONS', format.integer(1, 1000)) ?? 2,
    replicationFactor: variables.optional('AVISO_KAFKA_REPLICATION_FACTOR', format.integer(1, 100)),
    sessionTimeoutMs:
      variables.optional('AVISO_KAFKA_SESSION_TIMEOUT', format.durationMs('1s', '30m')) ?? 15_000,
  };
}
