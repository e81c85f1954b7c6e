import { refuseCall, type AgentMessage, type Question, type Reply } from '#libs/client';

interface Open {
  readonly message: Extract<AgentMessage, { type: 'Question' }>;
  readonly settle: (reply: Reply) => void;
}

/** The agent's unanswered questions. Each is put to every new connection until it is answered, so each must bear repeating. */
export class Questions {
  private readonly open = new Map<number, Open>();
  private lastId = 0;
  private send: ((message: AgentMessage) => void) | undefined;

  /** Waits out any outage. If `abort` comes first, the reply is a refusal. */
  ask(allocId: string, question: Question, abort: AbortSignal): Promise<Reply> {
    const withdrawn = refuseCall('unavailable', 'The question was withdrawn');
    if (abort.aborted) return Promise.resolve(withdrawn);
    const questionId = ++this.lastId;
    return new Promise((resolve) => {
      const withdraw = (): void => {
        this.send?.({ type: 'QuestionWithdrawn', questionId });
        settle(withdrawn);
      };
      const settle = (reply: Reply): void => {
        abort.removeEventListener('abort', withdraw);
        this.open.delete(questionId);
        resolve(reply);
      };
      abort.addEventListener('abort', withdraw);
      const message = { type: 'Question', questionId, allocId, question } as const;
      this.open.set(questionId, { message, settle });
      this.send?.(message);
    });
  }

  /** The same for a question that concerns no allocation. */
  askForNode(question: Question, abort: AbortSignal): Promise<Reply> {
    return this.ask('', question, abort);
  }

  /** A connection has been registered. Once it closes, sending on it does nothing. */
  connect(send: (message: AgentMessage) => void): void {
    this.send = send;
    for (const { message } of this.open.values()) send(message);
  }

  take(questionId: number, reply: Reply): void {
    this.open.get(questionId)?.settle(reply);
  }
}
