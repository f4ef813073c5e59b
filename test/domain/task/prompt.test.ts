import { describe, expect, it } from 'vitest'
import { isPromptLine } from '../../../src/domain/task/prompt.ts'

describe('an unfinished line', () => {
  it.each([
    'Username: ',
    "Username for 'https://example.com': ",
    '[sudo] password for dev: ',
    "dev@example.com's password:",
    "Enter passphrase for key '/home/dev/.ssh/id_ed25519': ",
    'Enter file in which to save the key (/home/dev/.ssh/id_rsa): ',
    'Enter your token (input will not be visible): ',
    'wandb: Enter your choice: ',
    'Do you want to continue? [Y/n] ',
    'Are you sure you want to continue connecting (yes/no/[fingerprint])? ',
    'Proceed ([y]/n)? ',
    'Is this ok [y/N]: ',
    'Ok to proceed? (y) ',
    "rm: remove regular file 'a.txt'? ",
    'replace a.txt? [y]es, [n]o, [A]ll, [N]one, [r]ename: ',
    '[Y] Yes  [A] Yes to All  [N] No  [?] Help (default is "Y"):',
    'Country Name (2 letter code) [AU]:',
    'package name: (app) ',
    '? Project name: › my-app',
    'Press any key to continue . . . ',
    'Press [ENTER] to continue or Ctrl-c to cancel.',
    '(Pdb) ',
    '>>> ',
    'mysql> ',
    ':',
    '(END)',
    'dev@box:~/src$ ',
    '请输入用户名：',
    '[sudo] dev 的密码：',
    '您希望继续执行吗？ [Y/n] ',
    '是否覆盖（y/n）',
    '请按任意键继续. . .',
    '请选择 [1-3]：　',
  ])('%j is a prompt', (line) => {
    expect(isPromptLine(line)).toBe(true)
  })

  it.each([
    '',
    'Building: ',
    'Running tests:',
    'Downloading model... ',
    'checking for gcc... ',
    'test parser::reads_name ... ',
    'Checking password strength',
    'Listening on http://localhost:3000',
    'Press Ctrl+C to quit',
    'Entering directory build:',
    'Type checking:',
    'Generating token: ',
    'Downloading [a.zip]: ',
    '正在验证密码：',
    'Input shape:',
    'Epoch [3/10]:',
    'worker [12]:',
    '  0%|          | 0/100 [00:00<?, ?it/s]',
    'Validation: |          | 0/? [00:00<?, ?it/s]',
    '[=====>',
    '#',
    '</html>',
    '正在编译：',
    '输入尺寸：',
    '加载中……',
  ])('%j is not', (line) => {
    expect(isPromptLine(line)).toBe(false)
  })
})
