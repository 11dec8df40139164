import type { Descriptions } from '../field.ts';

export const ENVIRONMENT_DESCRIPTIONS: Descriptions = {
  shell_environment_policy: 'Which environment variables commands get.',
  'shell_environment_policy.set': 'Environment variables that every command gets.',
  'shell_environment_policy.ignore_default_excludes': 'Environment variables with KEY, SECRET or TOKEN in their name.',
  'shell_environment_policy.inherit': 'Which of your environment variables commands start with.',
  'shell_environment_policy.exclude': 'Names or patterns, such as AWS_*. Case does not matter.',
};
