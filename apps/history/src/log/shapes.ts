import { matchRule } from '@aviso/contracts';
import { Field } from '@aviso/rest';
import { ApiProperty, type ApiResponseOptions } from '@nestjs/swagger';

const sizeRule = matchRule(/^\d{1,15}$/, 'the size of a checkpoint, which is its second line');

export const CHECKPOINT_TEXT: ApiResponseOptions = {
  description: "A C2SP checkpoint: the log's origin, its size and its root hash, and then a signature.",
  content: {
    'text/plain': {
      schema: { type: 'string' },
      example: [
        'aviso/5d41c7e09b3a6f28/acme/live/91be04c6d27a835f',
        '1207',
        'ypeBEsobvcr6wjGzmiPcTaeG7/gUfE5yuYB3ha/uSLs=',
        '',
        '— aviso/5d41c7e09b3a6f28 QdBnya6JSShasAqn6CInMSL8I0S0Se2Yg33Qzu83p8VgawkGmDeCKwI0viBRyd1l7nKkU/Vj3Lf24QaW3X4XQvVqGAw=',
        '',
      ].join('\n'),
    },
  },
};

export class VerifierKeyView {
  @ApiProperty({ description: 'An Ed25519 public key, in the form of a C2SP signed note.' })
  verifier_key!: string;
}

export class VerifierKeyList {
  @ApiProperty({ type: [VerifierKeyView], description: 'The key that signs now, and then all earlier ones.' })
  data!: VerifierKeyView[];
}

export class ConsistencyQuery {
  @Field(sizeRule, { description: 'The size of the earlier checkpoint.' }) from!: string;
  @Field(sizeRule, { description: 'The size of the later checkpoint.' }) to!: string;
}

export class ConsistencyProof {
  @ApiProperty({ type: [String], description: "RFC 6962's consistency proof, each hash in base64." })
  proof!: string[];
}
