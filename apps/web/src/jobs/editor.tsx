import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useRead } from '../api/reads';
import { path } from '../api/request';
import type { Job, JobName, Submission } from '../api/types';
import { useWrite } from '../api/writes';
import { NotPlaced } from '../evaluations/not-placed';
import { jobAddress } from '../navigation/addresses';
import { goTo, useParam } from '../navigation/location';
import { Badge, type Tone } from '../widgets/badge';
import { Disclosure } from '../widgets/controls';
import { useDraft } from '../widgets/draft';
import { Card, Empty, Notice, Page } from '../widgets/layout';
import { Failure, Loaded } from '../widgets/loaded';
import { SourceEditor } from '../widgets/source-editor';
import { Table } from '../widgets/table';
import { JobDiff } from './diff';
import { nameOf } from './job-facts';
import { fileOfJob, fileOfSubmission, isJson, planFile, runPlanned, type JobFile, type Planned } from './job-file';

const STARTER = `job "hello" {
  group "hello" {
    count = 2

    task "greet" {
      driver = "raw_exec"

      config {
        command = "/bin/sh"
        args    = ["-c", "while true; do echo hello; sleep 5; done"]
      }

      resources {
        cpu    = 50
        memory = 32
      }
    }
  }
}
`;

const CHANGES: readonly (readonly [field: string, words: string, tone: Tone])[] = [
  ['Place', 'new', 'good'],
  ['Canary', 'as canary', 'busy'],
  ['InPlaceUpdate', 'updated in place', 'busy'],
  ['DestructiveUpdate', 'replaced', 'warn'],
  ['Migrate', 'moved', 'warn'],
  ['Stop', 'stopped', 'bad'],
  ['Preemptions', 'of other jobs evicted', 'bad'],
  ['Ignore', 'left alone', 'idle'],
];

interface PlanReportProps {
  planned: Planned;
  edited: JobName | undefined;
  onRun: () => void;
}

function PlanReport({ planned, edited, onRun }: PlanReportProps): ReactNode {
  const { name, plan } = planned;
  const run = useWrite(
    () => runPlanned(planned),
    () => {
      onRun();
      goTo(jobAddress(name));
    },
  );
  const exists = plan.JobModifyIndex > 0;
  const isAnother = edited ? jobAddress(edited) !== jobAddress(name) : exists;
  const button = (
    <button className="primary" disabled={run.isPending} onClick={() => run.mutate()}>
      Run
    </button>
  );
  return (
    <>
      <Failure error={run.error} />
      {isAnother && (
        <Notice
          tone="warn"
          title={`This ${exists ? 'changes the existing' : 'creates the'} job ${name.JobID}, in ${name.Namespace}`}
        />
      )}
      {plan.Warnings && (
        <Notice tone="warn" title="Warnings">
          <p className="verbatim">{plan.Warnings}</p>
        </Notice>
      )}
      <NotPlaced failures={plan.FailedTGAllocs} />
      <Card title={`The plan for ${name.JobID}`} aside={button}>
        <Table
          rows={Object.entries(plan.Annotations.DesiredTGUpdates)}
          keyOf={([group]) => group}
          columns={{
            Group: ([group]) => group,
            Copies: ([, counts]) => (
              <span className="spaced">
                {CHANGES.filter(([field]) => counts[field]).map(([field, words, tone]) => (
                  <Badge key={field} tone={tone}>{`${counts[field]} ${words}`}</Badge>
                ))}
              </span>
            ),
          }}
        />
        {exists ? (
          <JobDiff diff={plan.Diff} />
        ) : (
          <Disclosure summary="Every field">{() => <JobDiff diff={plan.Diff} />}</Disclosure>
        )}
      </Card>
    </>
  );
}

/** Only a plan can be run, and any edit withdraws it. */
function Editor({ initial, namespace, edited }: { initial: JobFile; namespace: string; edited?: JobName }): ReactNode {
  const [draft, setDraft] = useDraft<JobFile>(edited ? jobAddress(edited) : 'new job');
  const file = draft ?? initial;
  const planning = useMutation({ mutationFn: () => planFile(file, namespace) });
  const plan = (): void => planning.mutate();
  const edit = (next: JobFile | null): void => {
    planning.reset();
    setDraft(next);
  };
  const buttons = (
    <>
      {draft && <button onClick={() => edit(null)}>Discard changes</button>}
      <button className={planning.data ? undefined : 'primary'} disabled={planning.isPending} onClick={plan}>
        Plan
      </button>
    </>
  );
  const variables = (): ReactNode => (
    <SourceEditor
      label="Variables"
      short
      text={file.variables}
      onChange={(text) => edit({ ...file, variables: text })}
      onSubmit={plan}
    />
  );
  return (
    <div className="halves">
      <Card title={isJson(file.source) ? 'Job file (JSON)' : 'Job file (HCL)'} aside={buttons}>
        <SourceEditor
          label="Job file"
          text={file.source}
          isUnsaved={draft !== null}
          onChange={(source) => edit({ ...file, source })}
          onSubmit={plan}
        />
        {!isJson(file.source) && <Disclosure summary="Values of its variables">{variables}</Disclosure>}
      </Card>
      <div className="stack">
        <Failure error={planning.error} />
        {planning.data && <PlanReport planned={planning.data} edited={edited} onRun={() => setDraft(null)} />}
        {!planning.data && !planning.error && (
          <Card>
            <Empty title={planning.isPending ? 'Planning…' : 'Plan before you run'}>
              A plan shows what would change and what could not be placed, and changes nothing. Press <kbd>Ctrl</kbd>{' '}
              <kbd>Enter</kbd> in the editor.
            </Empty>
          </Card>
        )}
      </div>
    </div>
  );
}

/** Starts from the file that was submitted, or else from the job as JSON. */
export function EditJob({ job }: { job: Job }): ReactNode {
  const submission = useRead<Submission | null>(path`job/${job.ID}/submission`, {
    params: { namespace: job.Namespace, version: job.Version },
    missing: null,
    smooth: true,
  });
  return (
    <Loaded from={submission}>
      {(kept) => (
        <Editor
          initial={kept ? fileOfSubmission(kept) : fileOfJob(job)}
          namespace={job.Namespace}
          edited={nameOf(job)}
        />
      )}
    </Loaded>
  );
}

export function RunJobPage(): ReactNode {
  return (
    <Page title="Run a job" parent={['Jobs', '/ui/jobs']}>
      <Editor initial={{ source: STARTER, variables: '' }} namespace={useParam('namespace') || 'default'} />
    </Page>
  );
}
