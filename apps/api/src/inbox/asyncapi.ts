import { z } from 'zod';
import { jobInputSchema } from '#libs/domain';
import { jsonSchemaOf } from '../wire/json-schema.js';
import type { Wire } from '../wire/values.js';
import { attributesSchema } from './cloud-event.js';
import { MESSAGE_TYPES, type MessageType } from './message-types.js';
import { RECEIPT_TYPE, receiptEventSchema } from './receipt.js';

const CONTENT_TYPE = 'application/cloudevents+json';

const schemaOf = (schema: z.ZodType): Wire => jsonSchemaOf(schema, 'draft-7');

function messageOf(name: string, { summary, subject, data }: MessageType): Wire {
  const own = z.object({
    type: z.literal(name),
    subject: z.string().optional().describe(subject),
    data: data.optional(),
  });
  return { name, summary, payload: { allOf: [{ $ref: '#/components/schemas/attributes' }, schemaOf(own)] } };
}

function channelOf(topic: string, description: string, names: readonly string[]): Wire {
  return {
    address: `drover.{region}.${topic}`,
    description,
    parameters: { region: { default: 'global' } },
    messages: Object.fromEntries(names.map((name) => [name, { $ref: `#/components/messages/${name}` }])),
  };
}

/** Made from the schemas that check messages, and from Drover's side: it receives the inbox and sends receipts. */
export function asyncApiDocument(): Wire {
  const receipts = { $ref: '#/channels/receipts' };
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'Drover inbox',
      version: '1',
      description:
        'CloudEvents 1.0, shown here in structured mode. In binary mode each attribute is a header, such as ce_type, ' +
        'and the value is the data. POST /v1/inbox takes the same messages, and answers with the receipt.',
    },
    defaultContentType: CONTENT_TYPE,
    servers: { kafka: { host: '{broker}', protocol: 'kafka', variables: { broker: { default: '127.0.0.1:9092' } } } },
    channels: {
      inbox: channelOf('inbox', 'A message takes effect once for each source and id.', [...MESSAGE_TYPES.keys()]),
      receipts: channelOf('receipts', "One for each message, keyed by that message's id.", [RECEIPT_TYPE]),
    },
    operations: {
      receiveMessage: { action: 'receive', channel: { $ref: '#/channels/inbox' }, reply: { channel: receipts } },
      sendReceipt: { action: 'send', channel: receipts },
    },
    components: {
      schemas: { attributes: schemaOf(attributesSchema), Job: schemaOf(jobInputSchema) },
      messages: {
        ...Object.fromEntries([...MESSAGE_TYPES].map(([name, type]) => [name, messageOf(name, type)])),
        [RECEIPT_TYPE]: {
          name: RECEIPT_TYPE,
          summary: 'What became of a message. A repeat gets the first receipt again.',
          correlationId: { location: '$message.payload#/subject' },
          payload: schemaOf(receiptEventSchema),
        },
      },
    },
  };
}
