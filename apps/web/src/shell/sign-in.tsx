import { useMutation } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import { hasAcls, openSession, useSession } from '../api/session';
import { setToken, useToken } from '../api/token';
import { Checkbox, Field } from '../widgets/controls';
import { Card, Empty, Facts, Notice, Page } from '../widgets/layout';
import { Failure } from '../widgets/loaded';
import { Time } from '../widgets/time';

/** Anything else could not travel in a header. */
const SECRET = /^[!-~]+$/;

function SignInForm(): ReactNode {
  const [secret, setSecret] = useState('');
  const [stay, setStay] = useState(false);
  const attempt = useMutation({
    async mutationFn(token: string): Promise<'accepted' | 'refused'> {
      if (!SECRET.test(token) || !(await openSession({ token }))) return 'refused';
      setToken(token, stay);
      return 'accepted';
    },
  });
  return (
    <form
      className="stack padded"
      onSubmit={(event) => {
        event.preventDefault();
        attempt.mutate(secret.trim());
      }}
    >
      <p className="muted">
        This region has access control. Paste the Secret ID that <code>drover acl bootstrap</code> or{' '}
        <code>drover acl token create</code> printed.
      </p>
      <Field label="Secret ID">
        <input
          type="password"
          autoComplete="off"
          autoFocus
          required
          value={secret}
          onChange={({ target }) => setSecret(target.value)}
        />
      </Field>
      <Checkbox checked={stay} onChange={setStay}>
        Stay signed in on this browser, in every tab
      </Checkbox>
      {attempt.data === 'refused' && (
        <Notice tone="bad" title="That token was refused">
          <p>It is unknown to this region, or has expired. An Accessor ID is not a secret.</p>
        </Notice>
      )}
      <Failure error={attempt.error} />
      <button className="primary" disabled={attempt.isPending}>
        Sign in
      </button>
    </form>
  );
}

/** Stands in for any page while the token is refused, so a shared link opens once its reader has signed in. */
export function SignInPage(): ReactNode {
  const [session, secret] = [useSession(), useToken()];
  if (!hasAcls(session)) {
    return (
      <Page title="Sign in">
        <Card>
          <Empty title="Access control is off">
            Everyone who can reach this API may do anything. Start Drover with <code>--acl</code> to ask for tokens.
          </Empty>
        </Card>
      </Page>
    );
  }
  const token = secret ? session?.token : undefined;
  const signOut = secret && <button onClick={() => setToken('')}>Sign out</button>;
  return (
    <div className="narrow stack">
      <Page title={token ? 'Your token' : 'Sign in'} actions={signOut}>
        {secret && !token && (
          <Notice tone="warn" title="Your token does not work here">
            <p>It has expired, was deleted, or belongs to another region.</p>
          </Notice>
        )}
        {token && (
          <Card>
            <Facts
              facts={{
                Name: token.Name,
                Type: token.Type,
                Policies: token.Policies?.join(', '),
                Roles: token.Roles?.map(({ Name }) => Name).join(', '),
                Expires: token.ExpirationTime ? <Time at={token.ExpirationTime} /> : 'never',
              }}
            />
          </Card>
        )}
        <Card title={token && 'Use another token'}>
          <SignInForm />
        </Card>
      </Page>
    </div>
  );
}
