import { createPrivateKey } from 'node:crypto';
import { freePort, startKafka } from '@aviso/local-infra';
import { makeCertificates, type useRig } from './rig';

export const PASSWORD = 'hunter2-of-kafka';

/**
 * One broker with a TLS listener for SASL, another for client certificates, and a plaintext one for the tests' own
 * clients. The user `limited` has only the rights that a test grants it.
 */
export async function startSecureBroker(rig: ReturnType<typeof useRig>) {
  const { ca, valid, wrongName: client, selfSigned: stranger } = makeCertificates('localhost');
  const caFile = rig.file('ca.pem', ca);
  const pkcs8 = createPrivateKey(valid.key).export({ type: 'pkcs8', format: 'pem' });
  const [open, sasl, mutual, controller] = await Promise.all([1, 2, 3, 4].map(() => freePort()));
  const scram = 'org.apache.kafka.common.security.scram.ScramLoginModule required;';
  const properties = {
    listeners: `PLAINTEXT://127.0.0.1:${open},SASL_SSL://127.0.0.1:${sasl},SSL://127.0.0.1:${mutual},CONTROLLER://127.0.0.1:${controller}`,
    'advertised.listeners': `PLAINTEXT://127.0.0.1:${open},SASL_SSL://localhost:${sasl},SSL://localhost:${mutual}`,
    'controller.quorum.voters': `1@127.0.0.1:${controller}`,
    'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL,CONTROLLER:PLAINTEXT',
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.location': rig.file('broker.pem', pkcs8 + valid.cert),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.location': caFile,
    'listener.name.ssl.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
    // Kafka's own validator for tests, which takes any unsigned token that has the scope.
    'listener.name.sasl_ssl.oauthbearer.sasl.jaas.config':
      'org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker" unsecuredValidatorRequiredScope="kafka";',
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': scram,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': scram,
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_aviso="${PASSWORD}" user_limited="${PASSWORD}";`,
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS;User:aviso;User:CN=other',
  };
  const formatArgs = [256, 512].flatMap((bits) => [
    '--add-scram',
    `SCRAM-SHA-${bits}=[name=aviso,password=${PASSWORD}]`,
  ]);
  await rig.keep(startKafka({ ...rig.place('kafka', open), disposable: true }, { properties, formatArgs }));

  const identity = (name, { cert, key }) => ({
    AVISO_KAFKA_BROKERS: `localhost:${mutual}`,
    AVISO_KAFKA_CA_FILE: caFile,
    AVISO_KAFKA_CERT_FILE: rig.file(`${name}.pem`, cert),
    AVISO_KAFKA_KEY_FILE: rig.file(`${name}.key`, key),
  });
  return {
    openAddress: `127.0.0.1:${open}`,
    saslPort: sasl,
    certificate: identity('client', client),
    strangersCertificate: identity('stranger', stranger),
    signIn: (mechanism: string, username = 'aviso') => ({
      AVISO_KAFKA_BROKERS: `localhost:${sasl}`,
      AVISO_KAFKA_TLS: 'true',
      AVISO_KAFKA_CA_FILE: caFile,
      AVISO_KAFKA_SASL_MECHANISM: mechanism,
      AVISO_KAFKA_SASL_USERNAME: username,
      AVISO_KAFKA_SASL_PASSWORD: PASSWORD,
    }),
  };
}
