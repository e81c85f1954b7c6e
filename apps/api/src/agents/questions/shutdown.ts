import { refuseCall, type Question, type QuestionOf, type Reply } from '#libs/client';
import { drainedItself, type Command } from '#libs/domain';
import type { RegionLog } from '#libs/log';

export type NodeQuestion = QuestionOf<'drainForShutdown' | 'awaitDrain' | 'returnFromShutdown'>;

const SETTLED: Reply = { kind: 'settled' };

export function isAboutNode(question: Question): question is NodeQuestion {
  const { method } = question;
  return method === 'drainForShutdown' || method === 'awaitDrain' || method === 'returnFromShutdown';
}

function drainEnded(log: RegionLog, nodeId: string, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (log.state.nodes.get(nodeId)?.drain && !signal.aborted) return;
      stopListening();
      signal.removeEventListener('abort', check);
      resolve();
    };
    const stopListening = log.onRecord(check);
    signal.addEventListener('abort', check);
    check();
  });
}

/** The replica has seen the node register, and so all that it asked on an earlier connection. */
export async function answerAboutNode(
  question: NodeQuestion,
  { log, nodeId, signal }: { log: RegionLog; nodeId: string; signal: AbortSignal },
): Promise<Reply> {
  const send = async (command: Command): Promise<Reply> => {
    const { result } = await log.send(command, `node:${nodeId}`);
    return result.ok ? SETTLED : refuseCall('invalid', result.message);
  };
  switch (question.method) {
    case 'drainForShutdown':
      return send({ type: 'DrainForShutdown', nodeId, spec: question.spec });
    case 'awaitDrain':
      await drainEnded(log, nodeId, signal);
      return SETTLED;
    case 'returnFromShutdown': {
      const node = log.state.nodes.get(nodeId);
      return node && drainedItself(node) ? send({ type: 'ReturnFromShutdown', nodeId }) : SETTLED;
    }
  }
}
