window.__ModuleLoader__.load({id:"dsh-longrun",factory(require){var module={exports:{}},exports=module.exports;
Object.defineProperty(exports,Symbol.toStringTag,{value:`Module`});var e=Object.create,t=Object.defineProperty,n=Object.getOwnPropertyDescriptor,r=Object.getOwnPropertyNames,i=Object.getPrototypeOf,a=Object.prototype.hasOwnProperty,o=(e,i,o,s)=>{if(i&&typeof i==`object`||typeof i==`function`)for(let c of r(i))!a.call(e,c)&&c!==o&&(s=n(i,c),t(e,c,{get:s&&s.get&&!s.configurable?s.get:()=>i[c],enumerable:!s||s.enumerable}));return e},s=(n,r,s)=>(s=n==null?{}:e(i(n)),o(r||!n||!n.__esModule||!a.call(n,`default`)?t(s,`default`,{value:n,enumerable:!0}):s,n));let c=require("react"),l=require("react/jsx-runtime"),u=require("@deepseek-ai/dsh-client-ui-primitives");u=s(u,1);function d(e){let t=Math.max(0,Math.floor(e/1e3)),n=Math.floor(t/3600),r=Math.floor(t/60)%60,i=t%60;return n>0?`${n}h ${f(r)}m ${f(i)}s`:r>0?`${r}m ${f(i)}s`:`${i}s`}const f=e=>String(e).padStart(2,`0`),p=(e,t)=>e.turnStartedAt===null?e.lastTurnElapsedMs??0:Math.max(0,t-e.turnStartedAt);function m(e,t){let n=p(e,t);return{turn:e.turn,running:e.turnStartedAt!==null,elapsedMs:n,elapsedSeconds:Math.floor(n/1e3),elapsedText:d(n)}}const h=e=>(e&64512)==56320;function g(e,t){let n=e.slice(0,t+1).replace(/[\x00-\x1f\x7f-\x9f\u2028\u2029]/g,` `);return n.length<=t?n:`${n.slice(0,h(n.charCodeAt(t-1))?t-2:t-1)}…`}const _=(e,t,n=`${t}s`)=>`${e} ${e===1?t:n}`,v=(e,t)=>e.filter(Boolean).join(t),y=(e,t)=>t.some(Boolean)?`${e} (${v(t,`, `)})`:e,b=String.raw`\d+(?:\.\d+)?`,x=`hours?|hrs?|h|小时|时`,S=`minutes?|mins?|m|分钟|分`,ee=`seconds?|secs?|s|秒钟|秒`,te=e=>`(?:(${b})(?:${e}) ?)?`;RegExp(`^${b}$`),RegExp(`^${te(x)}${te(S)}${te(ee)}$`),new RegExp(String.raw`(?<=\d) (?=${x}|${S}|${ee})`,`g`);function C(e){let t=Math.max(0,Math.round(e)),n=(e,t)=>e>0?`${e}${t}`:``;return n(Math.floor(t/3600),`h`)+n(Math.floor(t/60)%60,`m`)+n(t%60,`s`)||`0s`}const w={language:`en`,elapsed:d,span:C,withAside:y,ago:e=>`${e} ago`,eta:e=>`about ${e} left`,overdue:e=>`${e} overdue`,silentFor:e=>`silent for ${e}`,staleFor:e=>`stale for ${e}`,perMinute:e=>`${e}% a minute`,exitCode:e=>`exit code ${e}`,matches:e=>_(e,`match`,`matches`),andMore:e=>`and ${e} more`,tasksEnded:e=>`${e} tasks have ended`,offline:`DSH is not answering, so this may be stale.`,progress:`Progress`,everyLine:`every line`,copy:`Copy`,copied:`Copied`,active:`Active`,standing:{running:`Running`,prompt:`Waiting for input`,stale:`No answer`,unlisted:`State unknown`,succeeded:`Succeeded`,failed:`Failed`,cancelled:`Cancelled`,unknown:`Ended, outcome unknown`},activity:{working:`Working without output`,idle:`Idle`,prompt:`At a prompt`,unmeasured:`Not measured`},facts:{state:`State`,id:`ID`,elapsed:`Elapsed`,silence:`Silence`,lines:`Lines`,activity:`Activity`,stage:`Stage`,target:`Watching`,pattern:`Pattern`,matches:`Matches`,heldBack:`Held back`,members:`Array`,expected:`Expected end`,note:`Note`},tasks:{tab:`Tasks`,summary:(e,t)=>t>0?`${_(e,`task`)}, ${t} running`:_(e,`task`),pressing:e=>`${e} ${e===1?`needs`:`need`} attention`,budgetWaits:e=>`${e} budget from your next message`,budgetLeft:(e,t)=>`${e} left of ${t}`,budgetOver:(e,t)=>`${e} over the ${t} budget`,wakes:e=>_(e,`wake`),wakesHint:`Turns that monitors and watched jobs have started in this session`,pause:`Pause wakes`,pauseHint:`Monitors and watched jobs start no turn here. Their notices wait for the next one.`,allSessions:`All sessions`,held:e=>`${_(e,`notice`)} ${e===1?`has`:`have`} not reached the agent.`,heldBecause:{budget:`The wake budget is used up: send a message to go on.`,stopped:`You pressed Stop: send a message to go on.`,paused:`Wakes are paused.`,archived:`The session is archived.`,undelivered:`Delivery failed.`},empty:`No tasks yet`,emptyHint:`Background jobs, monitors, tmon tasks and cluster jobs show here as they run. To begin, ask the agent:`,examples:[`Start the dev server in the background and tell me if it logs an error.`,`Submit train.sh to Slurm and tell me how it ends.`,`Watch app.log for "timeout".`],showMore:e=>`Show more (${e})`,openSession:e=>`Open session ${e}`,action:{stop:`Stop`,refresh:`Refresh`,dismiss:`Dismiss`},confirm:{stopJob:{title:`Stop this job?`,consequence:`Its processes are ended, and unsaved work is lost.`},stopMonitor:{title:`Stop this monitor?`,consequence:`The agent hears of no more matches. What it watches keeps running.`},dismiss:{title:`Stop watching this job?`,consequence:`The job keeps running, and the agent is not told when it ends.`}},cancel:`Cancel`,close:`Close`,prompt:`It is idle at a prompt:`,stale:(e,t)=>`No answer for ${e} (${t}). This is the last known state.`,outputTrouble:e=>`Its output cannot be read: ${e}`,noOutput:{notYet:`No output yet.`,buffered:`No output yet. Programs often buffer what they print into a pipe; python -u or stdbuf -oL turns that off.`,none:`It printed nothing.`,unseen:`This task’s output cannot be seen from here.`,noMatch:`No line has matched.`,delivered:`Its matches go to the chat.`},timeline:`Output over time`,timelineNow:`now`,timelineEnd:`end`},screen:{title:`Output`,newest:e=>`Newest ${e.toLocaleString(`en`)} lines`,find:`Find`,notFound:`Not found`,previous:`Previous match`,next:`Next match`,copy:`Copy output`,follow:`Follow output`},tmon:{tab:`Terminal`,checking:`Looking for tmon…`,down:`tmon is not running`,about:`tmon is optional. It runs commands in a real terminal that you can watch and type into. Background jobs show in the Tasks tab without it.`,port:`Port`,noPort:`none yet`,reason:`Reason`,install:`Install it:`,start:`Any tmon command then starts its server:`,reload:`Reload`,open:`Open in browser`},cards:{elapsed:e=>`Running for ${e}`,turn:e=>`Turn ${e}`,sent:`Time reminder sent to the agent`,deadline:e=>`The ${e} budget has run out`,deadlineBody:`The turn goes on. The agent is reminded at its next step.`},settings:{title:`Timer & alerts`,intro:`Give a turn a time budget with /set-time 20m, and the agent is reminded to wrap up. /clock 5m shows how long a turn has run.`,timerOff:`The timer is off. Enable the longrun-timer row to use time budgets and reminders.`,notifications:`Desktop notifications`,notificationsHint:`When a watched job ends or a task fails while this page is hidden. Applies at once, in this browser.`,notificationsRefused:`The browser does not allow notifications here. Allow them in its site settings, then try again.`,toastOnPrompt:`Show a card for each reminder`,toastOnPromptHint:`It stays above the message box for five seconds.`,toastDetail:`Show the reminder’s text on the card`,toastDetailHint:`Exactly what the agent was sent.`,templates:`Reminder templates`,templatesHint:`An empty template sends nothing. Previews are for /set-time 5m 20m 2m.`,placeholders:[`interval`,`budget`,`overdue interval`,`time left or over`],template:{start:`At the start`,before:`Before the deadline`,firstOverdue:`At the deadline`,afterOverdue:`While overdue`},preview:`Preview`,sendsNothing:`Nothing is sent.`,save:`Save`,reload:`Reload`,restore:`Restore defaults`,saved:`Saved`,unsaved:`Unsaved changes`,failed:{load:e=>`The settings could not be loaded: ${e}`,save:e=>`Not saved, and your edits are kept: ${e}`}}},ne=e=>e.replaceAll(` `,``).replace(`h`,`小时`).replace(/m$/,`分钟`).replace(`m`,`分`).replace(`s`,`秒`),re={language:`zh`,elapsed:e=>ne(d(e)),span:e=>ne(C(e)),withAside:(e,t)=>t.some(Boolean)?`${e}（${v(t,`，`)}）`:e,ago:e=>`${e}前`,eta:e=>`约剩 ${e}`,overdue:e=>`已超出 ${e}`,silentFor:e=>`${e}无输出`,staleFor:e=>`状态已 ${e}未更新`,perMinute:e=>`每分钟 ${e}%`,exitCode:e=>`退出码 ${e}`,matches:e=>`${e} 条匹配`,andMore:e=>`另有 ${e} 项`,tasksEnded:e=>`${e} 个任务已结束`,offline:`DSH 没有响应，显示的状态可能已过时。`,progress:`进度`,everyLine:`所有行`,copy:`复制`,copied:`已复制`,active:`未结束`,standing:{running:`运行中`,prompt:`等待输入`,stale:`无响应`,unlisted:`状态未知`,succeeded:`成功`,failed:`失败`,cancelled:`已取消`,unknown:`已结束，结果未知`},activity:{working:`在工作，但没有输出`,idle:`空闲`,prompt:`停在输入提示处`,unmeasured:`未测量`},facts:{state:`状态`,id:`ID`,elapsed:`用时`,silence:`无输出`,lines:`行数`,activity:`活动`,stage:`阶段`,target:`监视对象`,pattern:`匹配模式`,matches:`匹配数`,heldBack:`未逐条发送`,members:`作业数组`,expected:`预计结束`,note:`备注`},tasks:{tab:`任务`,summary:(e,t)=>t>0?`${e} 个任务，${t} 个运行中`:`${e} 个任务`,pressing:e=>`${e} 个需要关注`,budgetWaits:e=>`预算 ${e}，从下一条消息开始`,budgetLeft:(e,t)=>`预算 ${t}，还剩 ${e}`,budgetOver:(e,t)=>`预算 ${t}，已超时 ${e}`,wakes:e=>`已唤醒 ${e} 次`,wakesHint:`监视器和外部作业在本会话中发起的轮数`,pause:`暂停唤醒`,pauseHint:`监视器和外部作业不再发起新的一轮，通知会留到下一轮。`,allSessions:`所有会话`,held:e=>`有 ${e} 条通知尚未送达智能体。`,heldBecause:{budget:`唤醒次数已用完，发一条消息即可继续。`,stopped:`你按了停止，发一条消息即可继续。`,paused:`唤醒已暂停。`,archived:`会话已归档。`,undelivered:`发送失败。`},empty:`还没有任务`,emptyHint:`后台任务、监视器、tmon 任务和集群作业运行时会显示在这里。可以这样对智能体说：`,examples:[`在后台启动开发服务器，日志里出现错误就告诉我。`,`把 train.sh 提交到 Slurm，结束后告诉我结果。`,`盯着 app.log，出现 timeout 就告诉我。`],showMore:e=>`显示更多（${e}）`,openSession:e=>`打开会话 ${e}`,action:{stop:`停止`,refresh:`刷新`,dismiss:`移除`},confirm:{stopJob:{title:`停止这个任务？`,consequence:`它的进程会被终止，未保存的工作会丢失。`},stopMonitor:{title:`停止这个监视器？`,consequence:`智能体不会再收到匹配通知，被监视的对象继续运行。`},dismiss:{title:`不再跟踪这个作业？`,consequence:`作业会继续运行，但结束时不会通知智能体。`}},cancel:`取消`,close:`关闭`,prompt:`它正停在输入提示处：`,stale:(e,t)=>`已 ${e}没有响应（${t}）。这里显示的是最后已知的状态。`,outputTrouble:e=>`无法读取输出：${e}`,noOutput:{notYet:`还没有输出。`,buffered:`还没有输出。程序写入管道时常会先缓冲，可以用 python -u 或 stdbuf -oL 关闭缓冲。`,none:`没有任何输出。`,unseen:`这里看不到这个任务的输出。`,noMatch:`还没有匹配的行。`,delivered:`匹配的行会发到对话中。`},timeline:`输出量随时间的变化`,timelineNow:`现在`,timelineEnd:`结束`},screen:{title:`输出`,newest:e=>`最新 ${e.toLocaleString(`zh`)} 行`,find:`查找`,notFound:`未找到`,previous:`上一处`,next:`下一处`,copy:`复制输出`,follow:`跟随输出`},tmon:{tab:`命令终端`,checking:`正在查找 tmon…`,down:`tmon 没有运行`,about:`tmon 是可选的。它在真实终端里运行命令，你可以随时查看和输入。没有它，后台任务也会显示在“任务”页。`,port:`端口`,noPort:`暂无`,reason:`原因`,install:`安装：`,start:`之后任意一条 tmon 命令都会启动它的服务：`,reload:`重新加载`,open:`在浏览器中打开`},cards:{elapsed:e=>`已运行 ${e}`,turn:e=>`第 ${e} 轮`,sent:`已向智能体发送时间提醒`,deadline:e=>`${e}的预算已用完`,deadlineBody:`本轮不会被打断，智能体会在下一步收到提醒。`},settings:{title:`计时与收尾提醒`,intro:`用 /set-time 20m 给一轮设定时间预算，智能体会按时收到收尾提醒。用 /clock 5m 定时显示本轮用时。`,timerOff:`计时功能已关闭。启用 longrun-timer 后才能使用时间预算和提醒。`,notifications:`桌面通知`,notificationsHint:`页面在后台时，外部作业结束或任务失败会发出通知。立即生效，仅限此浏览器。`,notificationsRefused:`浏览器不允许此页面发送通知。请在网站设置中允许后重试。`,toastOnPrompt:`发送提醒时显示卡片`,toastOnPromptHint:`卡片会在输入框上方停留五秒。`,toastDetail:`在卡片上显示提醒内容`,toastDetailHint:`与发给智能体的文字完全一致。`,templates:`提醒模板`,templatesHint:`模板留空则不发送。预览以 /set-time 5m 20m 2m 为例。`,placeholders:[`提醒间隔`,`时间预算`,`超时后的间隔`,`剩余或超出的时间`],template:{start:`开始时`,before:`到期前`,firstOverdue:`到期时`,afterOverdue:`超时后`},preview:`预览`,sendsNothing:`不会发送。`,save:`保存`,reload:`重新加载`,restore:`恢复默认`,saved:`已保存`,unsaved:`有未保存的修改`,failed:{load:e=>`无法加载设置：${e}`,save:e=>`保存失败，你的修改还在：${e}`}}},ie=(0,c.createContext)(void 0),T=()=>(0,c.useContext)(ie);function E(e){let{feed:t}=T();return(0,c.useSyncExternalStore)(t.subscribe,()=>e(t.state()))}const D=({ctx:e})=>e.locale.getSnapshot().active.startsWith(`zh`)?re:w,ae=(0,c.createContext)(w),O=()=>(0,c.useContext)(ae);function k(e,t,n){let{slots:r,locale:i}=e.ctx,a=e=>i.subscribe(e);function o(t){let r=(0,c.useSyncExternalStore)(a,()=>D(e));return/* @__PURE__ */ (0,l.jsx)(ie.Provider,{value:e,children:/* @__PURE__ */ (0,l.jsx)(ae.Provider,{value:r,children:/* @__PURE__ */ (0,l.jsx)(n,{...t})})})}return r.inject(t.name,()=>A(t.name,()=>r.register(t,o)))}function A(e,t){try{return t()}catch(t){return console.error(`dsh-longrun: ${e} could not start.`,t),()=>{}}}function j(){let[e,t]=(0,c.useState)();return(0,c.useEffect)(()=>{if(!e)return;let n=setTimeout(()=>t(void 0),5e3);return()=>clearTimeout(n)},[e]),[e!==void 0,(0,c.useCallback)(()=>t({}),[])]}function M(e){return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-card`,"data-card":e.kind,children:[/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-card-head`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`}),/* @__PURE__ */ (0,l.jsx)(`strong`,{children:e.title}),/* @__PURE__ */ (0,l.jsx)(`span`,{children:e.aside})]}),e.body&&/* @__PURE__ */ (0,l.jsx)(`p`,{children:e.body})]})}function oe({clock:e,everyMs:t}){let{feed:n}=T(),r=O(),[i,a]=j(),[o,s]=(0,c.useState)(),u=(o??e.turnStartedAt??0)+t;if((0,c.useEffect)(()=>{let e=setTimeout(()=>{let e=n.now();s(e-u<1e3?u:e),a()},u-n.now());return()=>clearTimeout(e)},[u,n,a]),!i||o===void 0)return null;let{turn:d,elapsedMs:f}=m(e,o);return/* @__PURE__ */ (0,l.jsx)(M,{kind:`elapsed`,title:r.cards.elapsed(r.elapsed(f)),aside:r.cards.turn(d)})}function se({clock:e,detailed:t}){let n=O(),[r,i]=j(),a=(0,c.useRef)(e.injectSeq);return(0,c.useEffect)(()=>{e.injectSeq>a.current&&i(),a.current=e.injectSeq},[e.injectSeq,i]),r?/* @__PURE__ */ (0,l.jsx)(M,{kind:`sent`,title:n.cards.sent,body:t?e.lastNoticeText:null}):null}function ce({budget:e,deadlineAt:t}){let{feed:n}=T(),r=O(),[i,a]=j(),o=(0,c.useRef)(!1);return(0,c.useEffect)(()=>{let e=t-n.now();if(e>0&&(o.current=!1),o.current||e<-5e3)return;let r=setTimeout(()=>{o.current=!0,a()},e);return()=>clearTimeout(r)},[t,n,a]),i?/* @__PURE__ */ (0,l.jsx)(M,{kind:`deadline`,title:r.cards.deadline(r.span(e.budgetSeconds)),body:r.cards.deadlineBody}):null}function le({sessionId:e,useProjection:t}){let n=t(`watchdog`),r=E(({board:e})=>e.features.timer);if(!n||!r)return null;let{intervalSeconds:i,toastOnPrompt:a,toastDetail:o}=r.cards,s=r.budgets.find(({session:t})=>t===e);return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-cards`,role:`status`,children:[i!==null&&n.turnStartedAt!==null&&/* @__PURE__ */ (0,l.jsx)(oe,{clock:n,everyMs:i*1e3},n.turn),a&&/* @__PURE__ */ (0,l.jsx)(se,{clock:n,detailed:o}),s?.deadlineAt!==void 0&&/* @__PURE__ */ (0,l.jsx)(ce,{budget:s,deadlineAt:s.deadlineAt})]},e)}const ue=(e,t)=>Math.max(0,Math.round((e.endedAt??t)-e.startedAt));function N(e,t){if(!(e.ending||e.lineCount===void 0))return Math.max(0,Math.round(t-(e.lastOutputAt??e.startedAt)))}function de(e,t){if(e.ending)return`finished`;let n=N(e,t);return n===void 0?`unknown`:n>=12e4?`silent-long`:n>=3e4?`silent`:`active`}const P=({kind:e,id:t})=>`${e}:${t}`;function et(e){switch(e.type){case`task`:return P(e.value);case`wakes`:return`wakes:${e.value.session}`;case`alert`:return`alert:${e.value.key}`;case`features`:return`features`}}function F({ending:e,activity:t,stale:n,watch:r}){return e?e.outcome:n?`stale`:t?.state===`prompt`?`prompt`:r?.state===`done`?`unknown`:r?.state===`unknown`?`unlisted`:`running`}function tt(e,t){let n=F(e),r=e.watch?!e.watch.acknowledged:t-(e.endedAt??t)<36e5;return n===`prompt`?0:n===`failed`&&r?1:n===`running`?de(e,t)===`silent-long`&&!e.monitor?3:4:n===`stale`||e.watch&&r&&n!==`succeeded`?2:5}const nt=(e,t)=>tt(e,t)<=2,rt=(e,t)=>e.map(e=>({task:e,rank:tt(e,t)})).sort((e,t)=>e.rank-t.rank||t.task.startedAt-e.task.startedAt||(e.task.id<t.task.id?-1:1)).map(({task:e})=>e),it=e=>e.filter(e=>!e.ending&&!e.monitor&&e.lineCount).reduce((e,t)=>e&&e.startedAt>=t.startedAt?e:t,void 0),at=({held:e,deliveryError:t})=>e.length>0||t!==void 0,ot=5e3;function st(e,t,n){let r=n.tasks.filter(n=>{if(!n.ending||!(n.watch||n.ending.outcome===`failed`))return!1;let r=e.entries.get(P(n));return r?.type===`task`?!r.value.ending||r.value.startedAt<n.startedAt-ot:n.startedAt>=t-ot}),i=({monitor:e})=>e!==void 0&&n.tasks.some(({id:t,ending:n})=>t===e.target&&n?.outcome===`failed`);return r.filter(e=>!i(e))}const I=e=>e.get(`uiWorkspace`)!==void 0;function ct(e,t){let n=e.get(`uiWorkspace`);n?n.openSession(t):e.get(`sessions`)?.open(t)}function lt(e,t){let n=t.dataset.rowKey;return n===void 0&&!I(e)?ut(t):/^session:(.+)/.exec(n??``)?.[1]}function ut(e){let t=Object.keys(e).find(e=>e.startsWith(`__reactFiber$`)),n=t===void 0?null:Reflect.get(e,t);for(let e=0;n&&e<6;e++,n=n.return){let e=(n.memoizedProps?.node??n.memoizedProps?.result)?.id;if(e!==void 0)return e}}const L=e=>Reflect.get(u,e),R=e=>L(`Icon${e}Regular`)??L(`Icon${e}16`)??L(`Icon${e}14`)??(()=>null),dt=R(`CheckOutline`),en=R(`CopyOutline`),tn=R(`ChevronDownOutline`),nn=R(`RightUpOutline`),rn=R(`RefreshOutline`),an=R(`SearchOutline`),on=R(`ChevronUpOutline`),z=L(`Switch`)??(({checked:e,label:t,onChange:n})=>/* @__PURE__ */ (0,l.jsx)(`button`,{type:`button`,role:`switch`,className:`lr-switch`,"aria-checked":e,"aria-label":t,onClick:()=>n(!e)})),sn=(e,t)=>e<6e5?t.elapsed(e):t.span(Math.round(e/6e4)*60),cn=({message:e,messageZh:t},n)=>n.language===`zh`?t??e:e;function B(e,t){let{ending:n,watch:r}=e,i=F(e),a=n?.detail??r?.rawState;if(i===`running`&&a&&!/^run(ning)?$/i.test(a))return t.withAside(t.active,[a]);let o=i!==`running`&&i!==`succeeded`&&a?.toLowerCase()!==i;return t.withAside(t.standing[i],[o&&a,!!n?.exitCode&&t.exitCode(n.exitCode)])}function ln({state:e,cpuPercent:t,ioBytesPerSecond:n},r){let i=new Intl.NumberFormat(`en`,{notation:`compact`,style:`unit`,unit:`byte-per-second`,unitDisplay:`narrow`});return r.withAside(r.activity[e],[t!==void 0&&`CPU ${t}%`,n!==void 0&&`I/O ${i.format(n)}`])}function un(e,t,n){let{monitor:r,watch:i,progress:a,activity:o,ending:s}=e,c=r?void 0:N(e,t),l=!s&&i?.expectedEndAt!==void 0?i.expectedEndAt-t:void 0,u=o&&o.state!==`prompt`&&(c??1/0)>=3e3,d={state:B(e,n),elapsed:n.elapsed(ue(e,t)),silence:c===void 0?void 0:n.elapsed(c),lines:r?void 0:e.lineCount?.toLocaleString(n.language),id:e.id,activity:u?ln(o,n):void 0,stage:v([a?.stage,a?.message],` · `)||void 0,target:r?.target,pattern:r&&(r.pattern??n.everyLine),matches:r?.matches,heldBack:r?.heldBack,members:i?.members,expected:l===void 0?void 0:n[l>=0?`eta`:`overdue`](sn(Math.abs(l),n)),note:i?.note};return Object.entries(d).flatMap(([e,t])=>t===void 0?[]:[[e,String(t)]])}const dn=`dsh-longrun.notifications`,V=()=>`Notification`in window&&Notification.permission===`granted`&&localStorage.getItem(dn)===`on`;async function er(e){return e&&`Notification`in window&&await Notification.requestPermission(),localStorage.setItem(dn,e?`on`:`off`),V()}function tr(){let e=``,t=new MutationObserver(()=>{document.title.startsWith(e)||(document.title=e+document.title)});return n=>{let r=document.title.startsWith(e)?document.title.slice(e.length):document.title;e=n>0?`(${n}) `:``,document.title!==e+r&&(document.title=e+r),n>0?t.observe(document.head,{childList:!0,characterData:!0,subtree:!0}):t.disconnect()}}async function nr(e,t){let n=document.hidden,r=new Map(t.map(e=>[`${P(e)}@${e.startedAt}`,e])),{granted:i=[]}=await e.feed.send({action:`claim`,keys:[...r.keys()]});if(!n)return;let a=D(e),o=i.flatMap(e=>r.get(e)??[]),s=e=>`${g(e.label,80)}: ${B(e,a)}`,c=(t,n,{session:r})=>{new Notification(t,{body:n}).addEventListener(`click`,()=>{window.focus(),r!==void 0&&ct(e.ctx,r)})};if(o.length<=3)for(let e of o)c(s(e),e.lastLine??e.id,e);else c(a.tasksEnded(o.length),o.slice(0,3).map(s).join(`
`),o[0])}function rr(e){let t=tr(),n=e.feed.state(),r=0,i=e.feed.subscribe(()=>{let{board:i,now:a}=n;if(n=e.feed.state(),a===void 0||i===n.board)return;let o=st(i,a,n.board);o.length!==0&&(document.hidden&&t(r+=o.length),V()&&nr(e,o.slice(0,200)).catch(e=>console.warn(`dsh-longrun: a notification was not sent.`,e)))});function a(){document.hidden||t(r=0)}return document.addEventListener(`visibilitychange`,a),()=>{i(),document.removeEventListener(`visibilitychange`,a),t(0)}}const ir={entries:/* @__PURE__ */ new Map,tasks:[],wakes:[],alerts:[],features:{}};function ar(e,{reset:t,changed:n,removed:r}){if(!t&&n.length===0&&r.length===0)return e;let i=new Map(t?[]:e.entries);for(let e of r)i.delete(e);for(let e of n)i.set(et(e),e);let a=[...i.values()];return{entries:i,tasks:a.filter(e=>e.type===`task`).map(({value:e})=>e),wakes:a.filter(e=>e.type===`wakes`).map(({value:e})=>e),alerts:a.filter(e=>e.type===`alert`).map(({value:e})=>e),features:a.find(e=>e.type===`features`)?.value??{}}}function or(e,t){let{first:n,lines:r,stamp:i,whole:a}=t;if(a)return{first:n,lines:r,stamp:i};if(!e||e.lines[n-e.first]!==r[0])return{first:n,lines:r};let o=[...e.lines.slice(0,n-e.first),...r],s=Math.max(0,o.length-2e3);return{first:e.first+s,lines:o.slice(s),stamp:i}}const H=e=>e instanceof Error?e.message:String(e);async function U(e,{method:t=`GET`,body:n,timeoutMs:r=1e4}={}){let i=await fetch(e,{method:t,cache:`no-store`,signal:AbortSignal.timeout(r),...n!==void 0&&{headers:{"content-type":`application/json`},body:JSON.stringify(n)}});if(i.ok)return await i.json();let a=await i.json().catch(()=>({}));throw Error(a.error??`HTTP ${i.status}`)}function sr(){let e=/* @__PURE__ */ new Set,t={board:ir},n,r,i=Date.now()-performance.now(),a=0,o=!1,s,c=Promise.resolve(),l;function u(n){t=n;for(let t of e)t()}async function d(){let e=document.hidden?void 0:r,a={since:n,task:e?.id,session:e?.session,seen:e&&t.screen?.stamp},o=Object.entries(a).filter(e=>e[1]!==void 0),s=await U(`/dsh-longrun/api/feed?${new URLSearchParams(o)}`);n=s.cursor,i=s.now-performance.now();let c=e===r?s.detail:void 0;return{board:ar(t.board,s),now:s.now,detail:c??t.detail,screen:c?.screen?or(t.screen,c.screen):t.screen}}async function f(){if(clearTimeout(s),!o)return;let e=await d().catch(e=>({...t,error:H(e)}));if(!o)return;a=e.error===void 0?0:a+1;let n=Math.min(1e3*2**a,1e4);s=setTimeout(p,document.hidden?1e4:n),u(e)}function p(){return l??=c.then(()=>(l=void 0,c=f().catch(e=>console.error(`dsh-longrun:`,e))))}function m(){document.hidden||p()}let h=e=>U(`/dsh-longrun/api/action`,{method:`POST`,body:e,timeoutMs:12e4});return{refresh:p,send:h,state:()=>t,now:()=>performance.now()+i,subscribe:t=>(e.add(t),()=>void e.delete(t)),act:e=>h(e).then(p),follow:e=>{r=e,u({...t,detail:void 0,screen:void 0}),e&&p()},start:()=>(o=!0,document.addEventListener(`visibilitychange`,m),window.addEventListener(`focus`,m),p(),()=>{o=!1,clearTimeout(s),document.removeEventListener(`visibilitychange`,m),window.removeEventListener(`focus`,m)})}}function cr(e){let t=-1/0;return e.subscribe(()=>{let{board:n,error:r}=e.state();document.hidden||r!==void 0||Math.abs(e.now()-t)<6e4||n.tasks.some(({watch:e,ending:t})=>e&&!t)&&(t=e.now(),U(`/api/job-watch/state`).catch(()=>{}))})}const lr=[`start`,`before`,`firstOverdue`,`afterOverdue`];function ur(e,{key:t,plan:n,leftMs:r}){let i=[n.every,n.budget,n.overdueEvery].map(C);return t!==`start`&&i.push(C(Math.abs(r)/1e3)),e.replaceAll(/&t([1-9]\d*)&/g,(e,t)=>i[Number(t)-1]??``)}const dr={intervalSeconds:null,toastOnPrompt:!0,toastDetail:!1,templates:{}};function W(e){let{icon:t,label:n,...r}=e;return/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,className:`lr-icon-button`,icon:/* @__PURE__ */ (0,l.jsx)(t,{size:14}),"aria-label":n,title:n,...r})}function ei({label:e,value:t}){let n=O(),[r,i]=(0,c.useState)(!1);return(0,c.useEffect)(()=>{if(!r)return;let e=setTimeout(()=>i(!1),1500);return()=>clearTimeout(e)},[r]),/* @__PURE__ */ (0,l.jsx)(W,{icon:r?dt:en,label:r?n.copied:e,onClick:()=>void(0,u.writeClipboard)(t()).then(i)})}function G({children:e}){return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-command`,children:[/* @__PURE__ */ (0,l.jsx)(`code`,{children:e}),/* @__PURE__ */ (0,l.jsx)(ei,{label:O().copy,value:()=>e})]})}function K({tone:e=`warning`,children:t}){return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-banner`,"data-tone":e,role:e===`error`?`alert`:`status`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`,"data-mark":e===`error`?`failed`:`unknown`}),/* @__PURE__ */ (0,l.jsx)(`div`,{children:t})]})}const ti=({name:e,children:t})=>/* @__PURE__ */ (0,l.jsx)(`div`,{className:`lr-view`,"data-longrun":e,"data-conversation-composer-overlay":``,children:t});function q(){let[e,t]=(0,c.useState)({busy:!1});return{...e,attempt:function(n){e.busy||(t({busy:!0}),n().then(()=>t({busy:!1}),e=>t({busy:!1,error:H(e)})))}}}const J=({hint:e,...t})=>/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-setting`,children:[/* @__PURE__ */ (0,l.jsxs)(`div`,{children:[/* @__PURE__ */ (0,l.jsx)(`div`,{children:t.label}),/* @__PURE__ */ (0,l.jsx)(`small`,{children:e})]}),/* @__PURE__ */ (0,l.jsx)(z,{...t})]}),ni={every:300,budget:1200,overdueEvery:120},ri={start:12e5,before:6e5,firstOverdue:-3e4,afterOverdue:-15e4};function ii(e,t){let n=lr.filter(n=>t.templates[n]!==e.templates[n]);return{...t.toastOnPrompt!==e.toastOnPrompt&&{toastOnPrompt:t.toastOnPrompt},...t.toastDetail!==e.toastDetail&&{toastDetail:t.toastDetail},...n.length>0&&{templates:Object.fromEntries(n.map(e=>[e,t.templates[e]]))}}}function ai(e){let{name:t,value:n,onChange:r}=e,i=O().settings,a=(0,c.useId)(),o=ur(n,{key:t,plan:ni,leftMs:ri[t]});return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-template`,"data-template":t,children:[/* @__PURE__ */ (0,l.jsx)(`label`,{htmlFor:a,children:i.template[t]}),/* @__PURE__ */ (0,l.jsx)(`textarea`,{id:a,rows:3,value:n,spellCheck:!1,onChange:e=>r(e.target.value)}),/* @__PURE__ */ (0,l.jsxs)(`small`,{children:[/* @__PURE__ */ (0,l.jsx)(`b`,{children:i.preview}),/* @__PURE__ */ (0,l.jsx)(`span`,{children:o.trim()===``?i.sendsNothing:o})]})]})}function oi(){let{settings:e,language:t}=O(),n=`/dsh-time-watchdog/api/config?language=${t}`,[r,i]=(0,c.useState)(),[a,o]=(0,c.useState)(`load`),{busy:s,error:d,attempt:f}=q();function p(){o(`load`),f(async()=>{let{defaults:e,...t}=await U(n);i({saved:t,draft:t,defaults:e})})}(0,c.useEffect)(p,[]);let m=d!==void 0&&/* @__PURE__ */ (0,l.jsx)(`span`,{role:`alert`,className:`lr-error lr-grow`,children:e.failed[a](d)}),h=/* @__PURE__ */ (0,l.jsx)(u.Button,{variant:`outline`,onClick:p,children:e.reload});if(!r)return m&&/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-settings-foot`,children:[m,h]});let{saved:g,draft:_,defaults:v,justSaved:y}=r,b=ii(g,_),x=Object.keys(b).length>0,S=e=>i({saved:g,defaults:v,draft:{..._,...e}});return/* @__PURE__ */ (0,l.jsxs)(l.Fragment,{children:[/* @__PURE__ */ (0,l.jsx)(J,{label:e.toastOnPrompt,hint:e.toastOnPromptHint,checked:_.toastOnPrompt,onChange:e=>S({toastOnPrompt:e})}),/* @__PURE__ */ (0,l.jsx)(J,{label:e.toastDetail,hint:e.toastDetailHint,checked:_.toastDetail,onChange:e=>S({toastDetail:e})}),/* @__PURE__ */ (0,l.jsx)(`h3`,{children:e.templates}),/* @__PURE__ */ (0,l.jsx)(`small`,{children:e.templatesHint}),/* @__PURE__ */ (0,l.jsx)(`div`,{className:`lr-legend`,children:e.placeholders.map((e,t)=>/* @__PURE__ */ (0,l.jsxs)(`small`,{children:[/* @__PURE__ */ (0,l.jsx)(`code`,{children:`&t${t+1}&`}),` `,e]},e))}),lr.map(e=>/* @__PURE__ */ (0,l.jsx)(ai,{name:e,value:_.templates[e],onChange:t=>S({templates:{..._.templates,[e]:t}})},e)),/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-settings-foot`,children:[m||/* @__PURE__ */ (0,l.jsx)(`small`,{role:`status`,className:`lr-grow`,children:x?e.unsaved:y&&e.saved}),/* @__PURE__ */ (0,l.jsx)(u.Button,{onClick:()=>S({...dr,templates:v}),children:e.restore}),h,/* @__PURE__ */ (0,l.jsx)(u.Button,{variant:`primary`,disabled:!x,"aria-busy":s,onClick:function(){o(`save`),f(async()=>{let e=await U(n,{method:`PUT`,body:b});i(t=>({defaults:v,saved:e,draft:t&&t.draft!==_?t.draft:e,justSaved:!0}))})},children:e.save})]})]})}function si(){let e=O().settings,[t,n]=(0,c.useState)(V),[r,i]=(0,c.useState)(!1);async function a(e){let t=await er(e);n(t),i(e&&!t)}return/* @__PURE__ */ (0,l.jsx)(J,{label:e.notifications,hint:r?/* @__PURE__ */ (0,l.jsx)(`span`,{role:`alert`,className:`lr-error`,children:e.notificationsRefused}):e.notificationsHint,checked:t,onChange:e=>void a(e)})}function ci(){let e=O(),t=E(({board:e})=>e.features.timer!==void 0);return/* @__PURE__ */ (0,l.jsxs)(`section`,{className:`lr-settings`,"data-longrun":`settings`,children:[/* @__PURE__ */ (0,l.jsx)(`h2`,{children:e.settings.title}),/* @__PURE__ */ (0,l.jsx)(`p`,{children:t?e.settings.intro:e.settings.timerOff}),/* @__PURE__ */ (0,l.jsx)(si,{}),t&&/* @__PURE__ */ (0,l.jsx)(oi,{},e.language)]})}const li=[`failed`,`running`,`unknown`,`done`];function ui({watch:e,ending:t}){return t?.outcome===`failed`||t?.outcome===`cancelled`?`failed`:e?.state??`unknown`}const di=e=>li.indexOf(ui(e)),ea=({watch:e,activity:t,ending:n})=>e?!e.acknowledged:!n&&t?.state===`prompt`;function Y(e){let t=e.tasks.filter(ea).sort((e,t)=>di(e)-di(t)),n=Map.groupBy(t,({session:e})=>e),r=new Map(e.wakes.filter(at).map(e=>[e.session,e])),i=e.alerts.flatMap(({sessions:e=[]})=>e),a=/* @__PURE__ */ new Map;for(let t of/* @__PURE__ */ new Set([...n.keys(),...r.keys(),...i])){if(t===void 0)continue;let i=n.get(t)??[];a.set(t,{state:i[0]?ui(i[0]):`unknown`,tasks:i,wakes:r.get(t),alerts:e.alerts.filter(({sessions:e})=>e?.includes(t))})}return a}function ta(e,{now:t=0,error:n},r){let i=e=>{let n=e.watch?`${e.watch.jobId} [${e.watch.provider}]`:e.id,i=e.label===e.watch?.jobId?``:` ${g(e.label,40)}`,a=e.stale&&F(e)===`stale`?`, ${r.staleFor(r.elapsed(t-e.stale.since))}`:``;return`${n}${i}: ${B(e,r)}${a}`},a=e.tasks.length-8;return[...e.tasks.slice(0,8).map(i),...a>0?[r.andMore(a)]:[],...e.wakes?[r.tasks.held(e.wakes.held.length)]:[],...e.alerts.map(e=>cn(e,r)),...n===void 0?[]:[r.offline]].map(e=>g(e,120))}function na({sessionId:e}){let t=E(e=>e),n=O(),r=Y(t.board).get(e);return r?/* @__PURE__ */ (0,l.jsx)(`div`,{className:`lr-hover`,children:ta(r,t,n).map((e,t)=>/* @__PURE__ */ (0,l.jsx)(`div`,{children:e},t))}):null}function ra(e){let t=Object.assign(document.createElement(`span`),{className:`lr-state lr-mark`,role:`img`}),n=[...e.children].find(e=>getComputedStyle(e).flexGrow!==`0`);return e.insertBefore(t,n?.nextSibling??null),t}function X(e,t,n){e.getAttribute(t)!==n&&e.setAttribute(t,n)}function ia(e){let{ctx:t,feed:n}=e,r=/* @__PURE__ */ new Map,i=n.state().board,a=Y(i),o=0,s=!1;function c(e){r.get(e)?.remove(),r.delete(e),e.removeAttribute(`data-job-watch`),I(t)||e.removeAttribute(`title`)}function l(i,a){let o=r.get(i)??ra(i),s=ta(a,n.state(),D(e)).join(`
`);r.set(i,o),X(i,`data-job-watch`,a.state),X(o,`data-mark`,a.state),X(o,`aria-label`,s),I(t)||X(i,`title`,s)}function u(){o++;let e=[...document.querySelectorAll(`[role="treeitem"][aria-selected]`)],n=new Set(r.keys()),i=0;for(let r of e){let e=lt(t,r);if(e===void 0)continue;i++;let o=a.get(e);o&&(l(r,o),n.delete(r))}return n.forEach(c),e.some(e=>e.tagName!==`BUTTON`)&&i===0&&!s&&(s=!0,console.warn(`dsh-longrun: cannot tell which session a sidebar row shows, so no row is marked. The Tasks tab still works.`)),{rows:e.length,resolved:i,marked:r.size}}let d=e=>e instanceof Element&&(e.matches(`[role="treeitem"][aria-selected]`)||e.querySelector(`[role="treeitem"][aria-selected]`)!==null),f=new MutationObserver(e=>{a.size>0&&e.some(({addedNodes:e})=>[...e].some(d))&&u()});f.observe(document.body,{childList:!0,subtree:!0});let p=n.subscribe(function(){i!==n.state().board&&(a=Y(i=n.state().board)),(a.size>0||r.size>0)&&u()}),m=()=>({sessions:Object.fromEntries([...a].map(([e,t])=>[e,{state:t.state,jobs:aa(t)}]))});return Reflect.set(window,`__dshJobWatch`,{stats:u,state:m,rescans:()=>o,refresh:()=>n.refresh().then(m)}),()=>{f.disconnect(),p();for(let e of r.keys())c(e);Reflect.deleteProperty(window,`__dshJobWatch`)}}const aa=({tasks:e})=>e.flatMap(({watch:e,label:t})=>e?{jobId:e.jobId,provider:e.provider,state:e.state,stat:e.rawState,name:t}:[]),Z=(e,t=``)=>`url("data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 14 14" stroke-linecap="round" stroke-linejoin="round"><mask id="m"><g fill="#fff">${e}</g><path d="${t}" fill="none" stroke="#000" stroke-width="1.4"/></mask><rect width="14" height="14" mask="url(#m)"/></svg>`)}")`,Q=`<circle cx="7" cy="7" r="5.4" fill="none" stroke="#fff" stroke-width="1.2"/>`,$=e=>`<path d="${e}" fill="none" stroke="#fff" stroke-width="1.2"/>`,oa=`
.lr-state {
  display: inline-block;
  flex: none;
  width: 14px;
  height: 14px;
  background: var(--lr-color, var(--dsw-alias-label-tertiary));
  mask: var(--lr-glyph, ${Z(Q+$(`M7 4v3l2 1.3`))}) center / contain no-repeat;
}
[data-job-watch='running'], .lr-state:is([data-mark='running'], [data-standing='running']) {
  --lr-color: #ec4899;
  --lr-glyph: ${Z(`<circle cx="7" cy="7" r="6" opacity=".25"/><circle cx="7" cy="7" r="3.4"/>`)};
}
[data-job-watch='done'], .lr-state:is([data-mark='done'], [data-standing='succeeded']) {
  --lr-color: #22c55e;
  --lr-glyph: ${Z(`<circle cx="7" cy="7" r="6"/>`,`m4.4 7.2 1.8 1.8 3.4-3.8`)};
}
[data-job-watch='unknown'],
.lr-state:is([data-mark='unknown'], [data-standing='prompt'], [data-standing='stale'], [data-standing='unlisted']) {
  --lr-color: #f59e0b;
  --lr-glyph: ${Z(`<path d="M7 2 12.6 11.8H1.4z" stroke="#fff" stroke-width="1.6"/>`,`M7 5.2v2.8M7 10.3v.1`)};
}
[data-job-watch='failed'], .lr-state:is([data-mark='failed'], [data-standing='failed']) {
  --lr-color: #ef4444;
  --lr-glyph: ${Z(`<path d="M4.7 1.5h4.6l3.2 3.2v4.6l-3.2 3.2H4.7L1.5 9.3V4.7z" stroke="#fff"/>`,`m5 5 4 4m0-4L5 9`)};
}
.lr-state[data-standing='running'] { --lr-color: var(--dsw-alias-state-business-primary); }
.lr-state[data-standing='cancelled'] { --lr-glyph: ${Z(Q+$(`M4.8 7h4.4`))}; }
.lr-state[data-standing='unknown'] { --lr-glyph: ${Z(Q+$(`M5.5 5.6A1.5 1.5 0 1 1 7 7.1v.6M7 9.7v.1`))}; }

[role='treeitem'][data-job-watch][data-job-watch] {
  background-image: linear-gradient(var(--lr-color), var(--lr-color));
  background-position: 2px center;
  background-size: 2px 16px;
  background-repeat: no-repeat;
}
.lr-mark { margin-right: 6px; }
button[data-job-watch] { position: relative; }
button[data-job-watch] > .lr-mark { position: absolute; top: 8px; right: 0; }
@media (prefers-reduced-motion: no-preference) {
  .lr-mark[data-mark='running'] { animation: lr-pulse 1.6s ease-in-out infinite; }
}
@keyframes lr-pulse { 50% { opacity: 0.4; } }
@media (forced-colors: active) {
  .lr-state { forced-color-adjust: none; }
}
.lr-hover { display: grid; gap: 4px; font: var(--dsw-font-xxs-12); color: #cfd3d6; overflow-wrap: anywhere; }
`;function sa(){let e=document.createElement(`style`);return e.dataset.longrun=`styles`,e.textContent=oa+`
.lr-view {
  container-type: inline-size;
  display: flex;
  flex-direction: column;
  box-sizing: border-box;
  width: 100%;
  height: 100%;
  min-height: 0;
  color: var(--dsw-alias-label-primary);
  font: var(--dsw-font-xs-13);
}
[data-slot='conversation.view'] .lr-view { padding-bottom: var(--dsh-composer-height, 152px); }
.lr-view code, .lr-settings code, .lr-confirm-label { font-family: var(--ds-font-family-code), monospace; font-size: 12px; }
.lr-view :is(.lr-row > button, .lr-lines, summary):focus-visible, .lr-switch:focus-visible {
  outline: 2px solid var(--dsw-alias-state-business-primary);
  outline-offset: -2px;
}
.lr-view [aria-busy='true'], .lr-settings [aria-busy='true'] { opacity: 0.5; cursor: progress; }
.lr-grow { flex: 1; min-width: 0; }
.lr-quiet { color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); font-variant-numeric: tabular-nums; }
.lr-warning { color: var(--dsw-alias-state-warn-label); }
.lr-error { color: var(--dsw-alias-state-error-primary); font: var(--dsw-font-xxs-12); overflow-wrap: anywhere; }
.lr-view .lr-icon-button { flex: none; width: 28px; padding: 0; color: var(--dsw-alias-label-secondary); }

.lr-toolbar {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 8px;
  box-sizing: border-box;
  min-height: 44px;
  padding: 6px 20px;
  border-bottom: 1px solid var(--dsw-alias-border-l1);
  color: var(--dsw-alias-label-secondary);
}

.lr-switch {
  flex: none;
  width: 36px;
  height: 20px;
  padding: 2px;
  border: 0;
  border-radius: 10px;
  background: var(--dsw-alias-border-l3);
  cursor: pointer;
}
.lr-switch:focus-visible { outline-offset: 2px; }
.lr-switch::before { content: ''; display: block; width: 16px; height: 16px; border-radius: 50%; background: #fff; }
[data-ds-dark-theme] .lr-switch[aria-checked='false']::before { background: var(--dsw-alias-label-tertiary); }
.lr-switch[aria-checked='true'] { background: var(--dsw-alias-brand-primary); }
.lr-switch[aria-checked='true']::before { translate: 16px; background: var(--dsw-alias-label-primary-foreground); }

.lr-banner {
  display: flex;
  flex: none;
  gap: 8px;
  padding: 7px 12px;
  border-radius: 8px;
  background: var(--dsw-alias-state-warn-tertiary);
  overflow-wrap: anywhere;
}
.lr-banner[data-tone='error'] { background: var(--dsw-alias-interactive-bg-hover-danger); }
.lr-view > .lr-banner { margin: 8px 12px 0; }
.lr-banner > .lr-state { margin-top: 3px; }
.lr-banner summary { cursor: pointer; list-style: none; }
.lr-banner summary::after { content: '›'; display: inline-block; margin-left: 8px; color: var(--dsw-alias-label-tertiary); }
.lr-banner [open] summary::after { rotate: 90deg; }
.lr-banner ul { margin: 4px 0 0; padding-left: 16px; }

.lr-empty {
  display: flex;
  flex-direction: column;
  gap: 8px;
  box-sizing: border-box;
  width: min(580px, 100%);
  margin: auto;
  padding: 24px 20px;
  overflow-y: auto;
}
.lr-empty h3 { margin: 0; font: var(--dsw-font-base-strong-16); }
.lr-empty p { margin: 0 0 2px; color: var(--dsw-alias-label-secondary); }
.lr-command {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 8px;
  padding: 4px 4px 4px 12px;
  border-radius: 10px;
  background: var(--dsw-alias-markdown-code-block);
}
.lr-command + p { margin-top: 6px; }
[data-longrun='tasks'] .lr-command code { font: inherit; }
.lr-pairs { display: grid; grid-template-columns: auto 1fr; gap: 4px 16px; margin: 4px 0 8px; }
.lr-pairs dt { color: var(--dsw-alias-label-tertiary); }
.lr-pairs dd { margin: 0; overflow-wrap: anywhere; }
.lr-frame { flex: 1; min-height: 0; margin-bottom: 8px; border: 0; }

.lr-cards {
  position: absolute;
  right: 0;
  bottom: calc(100% + 8px);
  z-index: 1;
  display: flex;
  flex-direction: column;
  align-items: flex-end;
  gap: 6px;
  width: min(420px, 100%);
  pointer-events: none;
}
.lr-card {
  padding: 8px 14px 8px 12px;
  border: 1px solid var(--dsw-alias-border-l2);
  border-radius: 12px;
  background: var(--dsw-alias-bg-layer-2);
  box-shadow: var(--dsw-shadow-lv2);
  color: var(--dsw-alias-label-secondary);
  font: var(--dsw-font-xs-13);
}
.lr-card[data-card='deadline'] { --lr-color: var(--dsw-alias-state-warn-label); }
.lr-card-head { display: flex; align-items: center; gap: 8px; }
.lr-card-head > span:last-child:empty { display: none; }
.lr-card strong { color: var(--dsw-alias-label-primary); font-weight: 500; }
.lr-card p {
  display: -webkit-box;
  margin: 2px 0 0 22px;
  overflow: hidden;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
  -webkit-box-orient: vertical;
  -webkit-line-clamp: 6;
}
@media (prefers-reduced-motion: no-preference) {
  .lr-card { animation: lr-rise 160ms ease-out; }
  .lr-switch::before { transition: translate 120ms ease; }
}
@keyframes lr-rise { from { opacity: 0; translate: 0 6px; } }

.lr-summary, .lr-controls { display: flex; flex-wrap: wrap; align-items: center; gap: 4px 16px; }
.lr-summary { flex: 1 1 auto; }
.lr-controls label, .lr-budget { display: flex; align-items: center; gap: 6px; font-variant-numeric: tabular-nums; }
.lr-controls label { cursor: pointer; }
.lr-budget[data-over='true'] { --lr-color: currentColor; color: var(--dsw-alias-state-error-primary); }
.lr-troubles { display: grid; flex: none; gap: 6px; max-height: 30%; padding: 8px 12px 0; overflow-y: auto; }
.lr-troubles:empty { display: none; }

.lr-split { display: grid; flex: 1; grid-template: minmax(0, 1fr) / clamp(280px, 34%, 420px) minmax(0, 1fr); min-height: 0; }
.lr-list { display: flex; flex-direction: column; padding: 8px 4px 8px 12px; overflow-y: auto; }
.lr-list > * { flex: none; }
.lr-list ul { margin: 0; padding: 0; list-style: none; }
.lr-row { margin-bottom: 2px; border-radius: 10px; }
.lr-row:hover, .lr-row[data-selected='true'] { background: var(--dsw-alias-interactive-bg-hover); }
.lr-row > button {
  display: grid;
  grid-template-columns: 14px minmax(0, 1fr) auto;
  align-items: center;
  gap: 1px 8px;
  width: 100%;
  padding: 8px;
  border: 0;
  border-radius: inherit;
  background: none;
  color: inherit;
  font: inherit;
  text-align: start;
  cursor: pointer;
}
.lr-row-label, .lr-row-line, .lr-row-session > span { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.lr-row-label { font-weight: 500; }
.lr-row-line, .lr-row .lr-progress { grid-column: 2 / -1; }
.lr-row-line { color: var(--dsw-alias-label-tertiary); font-size: 12px; line-height: 18px; font-variant-numeric: tabular-nums; }
.lr-row code.lr-row-line { font-size: 11px; color: var(--dsw-alias-label-secondary); }
.lr-row [data-tone='failed'] { color: var(--dsw-alias-state-error-primary); }
.lr-row :is([data-tone='prompt'], [data-tone='stale'], [data-tone='unlisted'], [data-tone='silent']) {
  color: var(--dsw-alias-state-warn-label);
}
.lr-row > .lr-row-session {
  display: flex;
  gap: 4px;
  width: auto;
  max-width: calc(100% - 34px);
  margin: -8px 0 0 26px;
  padding: 2px 4px 6px;
  color: var(--dsw-alias-state-business-primary);
  font-size: 12px;
}
.lr-row-session:hover { text-decoration: underline; }

.lr-progress {
  display: flex;
  flex: none;
  align-items: center;
  gap: 8px;
  color: var(--dsw-alias-label-secondary);
  font: var(--dsw-font-xxs-12);
  font-variant-numeric: tabular-nums;
  white-space: nowrap;
}
.lr-progress > span { flex: 1; height: 4px; overflow: hidden; border-radius: 2px; background: var(--dsw-alias-border-l2); }
.lr-progress > span > span { display: block; height: 100%; background: var(--dsw-alias-state-business-primary); }
.lr-progress[data-running='false'] > span > span { background: var(--dsw-alias-label-caption); }

.lr-detail { display: flex; flex-direction: column; gap: 10px; padding: 10px 20px 12px 12px; overflow-y: auto; }
.lr-detail > header { display: flex; flex: none; align-items: center; gap: 8px; min-height: 28px; }
.lr-detail > header > button { flex: none; }
.lr-detail h3 { flex: 1; margin: 0; overflow: hidden; font: var(--dsw-font-s-strong-14); text-overflow: ellipsis; white-space: nowrap; }
.lr-facts { display: flex; flex-wrap: wrap; gap: 6px 24px; margin: 0; }
.lr-facts dt { color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); }
.lr-facts dd { margin: 0; overflow-wrap: anywhere; font-variant-numeric: tabular-nums; }
.lr-facts :is([data-fact='pattern'], [data-fact='id']) dd { font-family: var(--ds-font-family-code), monospace; font-size: 12px; }
.lr-confirm-label { display: block; max-height: 96px; overflow: auto; overflow-wrap: anywhere; color: var(--dsw-alias-label-secondary); }

.lr-timeline { flex: none; margin: 0; }
.lr-timeline svg { display: block; width: 100%; height: 24px; border-bottom: 1px solid var(--dsw-alias-border-l2); }
.lr-timeline path { fill: var(--dsw-alias-state-business-primary); opacity: 0.5; }
.lr-timeline rect { fill: var(--dsw-alias-state-warn-primary); opacity: 0.16; }
.lr-timeline figcaption {
  display: flex;
  justify-content: space-between;
  padding-top: 3px;
  color: var(--dsw-alias-label-tertiary);
  font: var(--dsw-font-xxxs-11);
}

.lr-screen, .lr-no-output { border-radius: 12px; background: var(--dsw-alias-markdown-code-block); }
.lr-no-output { margin: 0; padding: 24px; color: var(--dsw-alias-label-tertiary); text-align: center; }
.lr-screen { display: flex; flex: 1 0 160px; flex-direction: column; min-height: 0; }
.lr-screen-bar { display: flex; align-items: center; gap: 4px; padding: 6px 6px 4px 14px; white-space: nowrap; }
.lr-screen-bar .lr-find { box-sizing: border-box; width: clamp(100px, 30%, 180px); height: 26px; }
.lr-screen-bar .lr-find input { font-size: 12px; }
.lr-screen-bar .lr-find input::placeholder { color: var(--dsw-alias-label-tertiary); }
.lr-screen-bar .lr-follow { margin-left: -10px; color: var(--dsw-alias-state-business-primary); }
.lr-lines {
  position: relative;
  flex: 1 1 0;
  padding: 0 14px 10px;
  overflow-y: auto;
  border-radius: 0 0 12px 12px;
  font: 12px/18px var(--ds-font-family-code), monospace;
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
.lr-lines[data-following='true'] { overflow-anchor: none; }
/* A flood replaces every line each second. The last blocks always have their true height, so the end is exact. */
.lr-lines[data-finding='false'] > div:nth-last-child(n + 4) { content-visibility: auto; contain-intrinsic-height: auto 900px; }
.lr-lines mark { border-radius: 2px; background: color-mix(in srgb, var(--dsw-alias-state-warn-primary) 28%, transparent); color: inherit; }
.lr-lines mark[data-current='true'] { background: var(--dsw-alias-state-warn-primary); color: #000; }

@container (max-width: 660px) {
  .lr-split { display: block; overflow-y: auto; }
  .lr-list { max-height: 168px; padding-right: 12px; border-bottom: 1px solid var(--dsw-alias-border-l1); }
  .lr-detail { padding-left: 20px; overflow: visible; }
  .lr-screen { flex-basis: 260px; }
}

.lr-settings { max-width: 720px; color: var(--dsw-alias-label-primary); font: var(--dsw-font-s-14); }
.lr-settings h2 { margin: 0; font: var(--dsw-font-base-strong-16); }
.lr-settings h3 { margin: 20px 0 2px; font: var(--dsw-font-s-strong-14); }
.lr-settings > p { margin: 12px 0 4px; color: var(--dsw-alias-label-tertiary); }
.lr-settings small { display: block; color: var(--dsw-alias-label-tertiary); font: var(--dsw-font-xxs-12); }
.lr-setting {
  display: flex;
  align-items: center;
  justify-content: space-between;
  gap: 24px;
  padding: 14px 0;
  border-bottom: 1px solid var(--dsw-alias-border-l2);
}
.lr-legend { display: flex; flex-wrap: wrap; gap: 4px 16px; margin-top: 8px; }
.lr-legend code {
  padding: 1px 5px;
  border-radius: 5px;
  background: var(--dsw-alias-interactive-bg-hover);
  color: var(--dsw-alias-label-primary);
}
.lr-template { display: grid; gap: 6px; margin-top: 16px; }
.lr-template label { font: var(--dsw-font-xs-strong-13); }
.lr-template textarea {
  box-sizing: border-box;
  width: 100%;
  max-height: 240px;
  padding: 8px 10px;
  border: 1px solid var(--dsw-alias-border-l2);
  border-radius: 8px;
  outline: none;
  background: var(--dsw-alias-bg-layer-1);
  color: inherit;
  font: var(--dsw-font-xs-13);
  resize: vertical;
  field-sizing: content;
}
.lr-template textarea:focus { border-color: var(--dsw-alias-brand-primary); }
.lr-template small { display: flex; gap: 8px; overflow-wrap: anywhere; white-space: pre-wrap; }
.lr-template b { flex: none; color: var(--dsw-alias-label-secondary); font-weight: 500; }
.lr-settings-foot {
  position: sticky;
  bottom: -24px;
  display: flex;
  align-items: center;
  gap: 8px;
  margin: 16px 0 -24px;
  padding: 12px 0 16px;
  border-top: 1px solid var(--dsw-alias-border-l2);
  background: var(--dsw-alias-bg-layer-2);
}
.lr-settings-foot button { flex: none; }
`,document.head.append(e),()=>e.remove()}function ca(e){let{task:t,offered:n,busy:r,onAct:i}=e,a=O().tasks,[o,s]=(0,c.useState)(),d=(0,c.useRef)();function f(e,n){d.current=n,e===`stop`||e===`dismiss`&&!t.ending?s(e):i(e)}function p(){s(void 0),d.current?.focus()}let m=o===`stop`?a.confirm[t.monitor?`stopMonitor`:`stopJob`]:a.confirm.dismiss;return/* @__PURE__ */ (0,l.jsxs)(l.Fragment,{children:[n.map(e=>/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,variant:`outline`,"aria-busy":r,onClick:t=>f(e,t.currentTarget),children:a.action[e]},e)),o&&n.includes(o)&&/* @__PURE__ */ (0,l.jsx)(u.Modal,{open:!0,onClose:p,closeLabel:a.close,title:m.title,description:m.consequence,footer:/* @__PURE__ */ (0,l.jsxs)(l.Fragment,{children:[/* @__PURE__ */ (0,l.jsx)(u.Button,{variant:`outline`,autoFocus:!0,onClick:p,children:a.cancel}),/* @__PURE__ */ (0,l.jsx)(u.Button,{variant:`primary`,onClick:()=>{p(),i(o)},children:a.action[o]})]}),children:/* @__PURE__ */ (0,l.jsx)(`code`,{className:`lr-confirm-label`,children:t.label})})]})}function la(e){let{progress:t,running:n,brief:r}=e,{percent:i,percentPerMinute:a,etaMs:o}=t,s=O();if(i===void 0)return null;let c=Math.floor(i),u=n&&!r&&a!==void 0&&s.perMinute(Number(a.toPrecision(2))),d=n&&o!==void 0&&s.eta(sn(o,s));return/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-progress`,"data-running":n,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{role:`progressbar`,"aria-label":s.progress,"aria-valuenow":c,children:/* @__PURE__ */ (0,l.jsx)(`span`,{style:{width:`${i}%`}})}),v([`${c}%`,u,d],` · `)]})}const ua=e=>e.replaceAll(/[\\^$.*+?()[\]{}|]/g,String.raw`\$&`);function da({first:e,lines:t},n){if(n===``)return[];let r=new RegExp(ua(n),`giu`),i=[];for(let n=t.length-1;n>=0&&i.length<1e3;n--)for(let a of[...t[n].matchAll(r)].reverse())i.push({line:e+n,start:a.index,end:a.index+a[0].length});return i.slice(0,1e3).reverse()}const eo=(0,c.memo)(({text:e})=>/* @__PURE__ */ (0,l.jsx)(`div`,{children:e}));function to({block:e,found:t,current:n}){let r=Map.groupBy(t,({line:e})=>e),i=e.lines.flatMap((t,i)=>{let a=[],o=0;for(let s of r.get(e.first+i)??[])a.push(t.slice(o,s.start),/* @__PURE__ */ (0,l.jsx)(`mark`,{"data-current":s===n,children:t.slice(s.start,s.end)},`${i}.${s.start}`)),o=s.end;return[...a,`${t.slice(o)}
`]});return/* @__PURE__ */ (0,l.jsx)(`div`,{children:i})}const no=e=>Math.floor(e/50);function ro({screen:e,found:t,current:n}){let r=Map.groupBy(t,({line:e})=>no(e));return[...Map.groupBy(e.lines,(t,n)=>no(e.first+n))].map(([t,i])=>{let a=r.get(t);if(!a)return/* @__PURE__ */ (0,l.jsx)(eo,{text:i.join(`
`)},t);let o={first:Math.max(e.first,t*50),lines:i};return/* @__PURE__ */ (0,l.jsx)(to,{block:o,found:a,current:n},t)})}function io({live:e,running:t}){let n=O().screen,r=(0,c.useRef)(null),i=(0,c.useRef)(0),[a,o]=(0,c.useState)(),[s,d]=(0,c.useState)(``),[f,p]=(0,c.useState)(0),m=a??e,h=(0,c.useMemo)(()=>da(m,s),[m,s]),g=h.length-1-f%h.length,_=h[g];(0,c.useLayoutEffect)(()=>{if(a&&!_)return;let e=r.current;function t(){let t=e.querySelector(`[data-current="true"]`);e.scrollTop=t?t.offsetTop-e.clientHeight/2:e.scrollHeight,i.current=e.scrollTop}t();let n=new ResizeObserver(t);return n.observe(e),()=>n.disconnect()},[a,m,_]);function v(e){d(e),p(0),o(e===``?void 0:m)}let y=e=>p((f+e+h.length)%Math.max(1,h.length));return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-screen`,children:[/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-screen-bar`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-quiet lr-grow`,children:a&&(t||a!==e)?/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,className:`lr-follow`,icon:/* @__PURE__ */ (0,l.jsx)(tn,{size:14}),onClick:()=>v(``),children:n.follow}):m.first>0?n.newest(m.lines.length):n.title}),s!==``&&/* @__PURE__ */ (0,l.jsxs)(l.Fragment,{children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-quiet`,role:`status`,children:_?`${g+1} / ${h.length}${h.length===1e3?`+`:``}`:n.notFound}),/* @__PURE__ */ (0,l.jsx)(W,{icon:on,label:n.previous,disabled:!_,onClick:()=>y(1)}),/* @__PURE__ */ (0,l.jsx)(W,{icon:tn,label:n.next,disabled:!_,onClick:()=>y(-1)})]}),/* @__PURE__ */ (0,l.jsx)(u.Input,{className:`lr-find`,icon:/* @__PURE__ */ (0,l.jsx)(an,{size:14}),"aria-label":n.find,placeholder:n.find,value:s,onChange:e=>v(e.target.value),onKeyDown:function(e){e.nativeEvent.isComposing||(e.key===`Enter`&&y(e.shiftKey?-1:1),e.key===`Escape`&&s!==``&&(e.stopPropagation(),v(``)))}}),/* @__PURE__ */ (0,l.jsx)(ei,{label:n.copy,value:()=>m.lines.join(`
`)})]}),/* @__PURE__ */ (0,l.jsx)(`div`,{ref:r,className:`lr-lines`,"data-following":!a,"data-finding":s!==``,role:`log`,"aria-live":`off`,"aria-label":n.title,tabIndex:0,onScroll:function(){let{scrollTop:e,scrollHeight:t,clientHeight:n}=r.current,a=t-e-n<8;!a&&e<i.current?o(m):a&&s===``&&o(void 0),i.current=e},children:/* @__PURE__ */ (0,l.jsx)(ro,{screen:m,found:h,current:_})})]})}function ao({timeline:e,task:t,now:n}){let r=O(),{startAt:i,spanMs:a,amounts:o}=e,s=Math.max(o.length*a,(t.endedAt??n)-i),c=Math.ceil(s/a),u=Math.max(40,c),d=Math.max(1,...o),f=o.map((e,t)=>{let n=Math.max(.12,Math.sqrt(e/d));return e>0?`M${u-c+t} 1v-${n.toFixed(2)}h.7V1z`:``}),p=N(t,n)??0,m=p>=3e4&&!t.monitor,h=Math.min(c,p/a);return/* @__PURE__ */ (0,l.jsxs)(`figure`,{className:`lr-timeline`,children:[/* @__PURE__ */ (0,l.jsxs)(`svg`,{viewBox:`0 0 ${u} 1`,preserveAspectRatio:`none`,role:`img`,"aria-label":r.tasks.timeline,children:[m&&/* @__PURE__ */ (0,l.jsx)(`rect`,{x:u-h,width:h,height:1}),/* @__PURE__ */ (0,l.jsx)(`path`,{d:f.join(``)})]}),/* @__PURE__ */ (0,l.jsxs)(`figcaption`,{children:[/* @__PURE__ */ (0,l.jsx)(`span`,{children:r.tasks.timeline}),/* @__PURE__ */ (0,l.jsx)(`span`,{className:m?`lr-warning`:void 0,children:m?r.silentFor(r.elapsed(p)):t.ending?r.tasks.timelineEnd:r.tasks.timelineNow})]})]})}function oo({listed:e,now:t,onUse:n}){let{id:r,session:i}=e,{feed:a}=T(),o=O(),{busy:s,error:u,attempt:d}=q();(0,c.useEffect)(()=>(a.follow({id:r,session:i}),()=>a.follow(void 0)),[a,r,i]);let f=E(e=>e.detail?.record.id===r?e.detail:void 0),p=E(e=>f?e.screen:void 0),m={...f?.record,...e},h=f?.screenError??m.outputTrouble;return/* @__PURE__ */ (0,l.jsxs)(`section`,{className:`lr-detail`,"aria-label":m.label,onFocus:n,onPointerDown:n,onWheel:n,children:[/* @__PURE__ */ (0,l.jsxs)(`header`,{children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`,"data-standing":F(m)}),/* @__PURE__ */ (0,l.jsx)(`h3`,{title:m.label,children:m.label}),/* @__PURE__ */ (0,l.jsx)(ca,{task:m,offered:f?.actions??[],busy:s,onAct:e=>d(()=>a.act({action:e,task:r,session:i}))})]}),/* @__PURE__ */ (0,l.jsx)(`dl`,{className:`lr-facts`,children:un(m,t,o).map(([e,t])=>/* @__PURE__ */ (0,l.jsxs)(`div`,{"data-fact":e,children:[/* @__PURE__ */ (0,l.jsx)(`dt`,{children:o.facts[e]}),/* @__PURE__ */ (0,l.jsx)(`dd`,{children:t})]},e))}),m.progress&&/* @__PURE__ */ (0,l.jsx)(la,{progress:m.progress,running:!m.ending}),u!==void 0&&/* @__PURE__ */ (0,l.jsx)(K,{tone:`error`,children:u}),m.activity?.state===`prompt`&&/* @__PURE__ */ (0,l.jsxs)(K,{children:[o.tasks.prompt,` `,/* @__PURE__ */ (0,l.jsx)(`code`,{children:m.activity.prompt})]}),m.stale&&/* @__PURE__ */ (0,l.jsx)(K,{children:o.tasks.stale(o.elapsed(t-m.stale.since),m.stale.error)}),h!==void 0&&/* @__PURE__ */ (0,l.jsx)(K,{children:o.tasks.outputTrouble(h)}),f?.timeline&&m.lastOutputAt!==void 0&&/* @__PURE__ */ (0,l.jsx)(ao,{timeline:f.timeline,task:m,now:t}),p?.lines.length?/* @__PURE__ */ (0,l.jsx)(io,{live:p,running:!m.ending}):f&&/* @__PURE__ */ (0,l.jsx)(`p`,{className:`lr-no-output`,children:o.tasks.noOutput[so(m)]})]})}function so({monitor:e,lineCount:t,ending:n,piped:r}){return e?e.matches>0?`delivered`:`noMatch`:t===void 0?`unseen`:n?`none`:r?`buffered`:`notYet`}const co=(0,c.memo)(function(e){let{task:t,now:n,selected:r,onSelect:i,sessionTitle:a}=e,{ctx:o}=T(),s=O(),c=F(t),u=t.monitor?0:N(t,n)??0,d=t.activity?.prompt??t.lastLine??t.watch?.members??t.watch?.note,f=r?0:-1;return/* @__PURE__ */ (0,l.jsxs)(`li`,{className:`lr-row`,"data-task":t.id,"data-selected":r,children:[/* @__PURE__ */ (0,l.jsxs)(`button`,{type:`button`,"aria-current":r,tabIndex:f,onClick:()=>i(P(t)),children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`,"data-standing":c}),/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-row-label`,children:t.label}),/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-quiet`,children:s.elapsed(ue(t,n))}),/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-row-line`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{"data-tone":c,children:B(t,s)}),u>=3e3&&/* @__PURE__ */ (0,l.jsxs)(`span`,{"data-tone":u>=3e4?`silent`:void 0,children:[` `,`· `,s.silentFor(s.elapsed(u))]}),t.monitor&&` · ${s.matches(t.monitor.matches)}`,t.watch&&` · ${t.watch.provider} ${t.watch.jobId}`,t.kind===`tmon`&&` · tmon`]}),d&&/* @__PURE__ */ (0,l.jsx)(`code`,{className:`lr-row-line`,children:d}),t.progress&&!t.ending&&/* @__PURE__ */ (0,l.jsx)(la,{progress:t.progress,running:!0,brief:!0})]}),a!==void 0&&/* @__PURE__ */ (0,l.jsxs)(`button`,{type:`button`,className:`lr-row-session`,tabIndex:f,"aria-label":s.tasks.openSession(a),onClick:()=>ct(o,t.session),children:[/* @__PURE__ */ (0,l.jsx)(`span`,{children:a}),/* @__PURE__ */ (0,l.jsx)(nn,{size:10})]})]})});function lo(e){let t=[...e.currentTarget.querySelectorAll(`[aria-current]`)],n=t.findIndex(e=>e.ariaCurrent===`true`),r={ArrowDown:n+1,ArrowUp:n-1,Home:0,End:t.length-1}[e.key];r!==void 0&&(e.preventDefault(),t[r]?.focus(),t[r]?.click())}function uo(e){let{tasks:t,now:n,selected:r,onSelect:i,sessionId:a,sessions:o}=e,s=O().tasks,[d,f]=(0,c.useState)(100),p=t.filter((e,t)=>t<d||P(e)===r);return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-list`,children:[/* @__PURE__ */ (0,l.jsx)(`ul`,{"aria-label":s.tab,onKeyDown:lo,children:p.map(e=>/* @__PURE__ */ (0,l.jsx)(co,{task:e,now:e.endedAt??n,selected:P(e)===r,onSelect:i,sessionTitle:e.session===a?void 0:e.session&&o[e.session]?.displayTitle},P(e)))}),p.length<t.length&&/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,onClick:()=>f(d+100),children:s.showMore(t.length-p.length)})]})}function es({budget:{budgetSeconds:e,deadlineAt:t},now:n}){let r=O(),i=r.span(e),a=t!==void 0&&t<=n;return/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-budget`,"data-over":a,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`}),t===void 0?r.tasks.budgetWaits(i):r.tasks[a?`budgetOver`:`budgetLeft`](r.elapsed(Math.abs(t-n)),i)]})}function ts(e){let{sessionId:t,tasks:n,showAll:r,onShowAll:i}=e,{feed:a}=T(),o=O().tasks,{error:s,attempt:c}=q(),u=E(e=>e.now??0),d=E(({board:e})=>e.wakes.find(({session:e})=>e===t)),f=E(({board:e})=>e.features.timer?.budgets.find(({session:e})=>e===t)),p=n.filter(({ending:e})=>!e).length,m=n.filter(e=>nt(e,u)).length;return/* @__PURE__ */ (0,l.jsxs)(l.Fragment,{children:[/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-toolbar`,children:[/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-summary`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{children:o.summary(n.length,p)}),m>0&&/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-warning`,children:o.pressing(m)}),f&&/* @__PURE__ */ (0,l.jsx)(es,{budget:f,now:u})]}),/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-controls`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-quiet`,title:o.wakesHint,children:o.wakes(d?.wakes??0)}),/* @__PURE__ */ (0,l.jsxs)(`label`,{title:o.pauseHint,children:[o.pause,/* @__PURE__ */ (0,l.jsx)(z,{label:o.pause,checked:d?.paused??!1,onChange:e=>c(()=>a.act({action:`pause`,session:t,paused:e}))})]}),/* @__PURE__ */ (0,l.jsxs)(`label`,{children:[o.allSessions,/* @__PURE__ */ (0,l.jsx)(z,{label:o.allSessions,checked:r,onChange:i})]})]})]}),s!==void 0&&/* @__PURE__ */ (0,l.jsx)(K,{tone:`error`,children:s})]})}function ns({wakes:e,title:t}){let n=O(),r=E(e=>e.now??0),{held:i,heldBecause:a,deliveryError:o}=e;return/* @__PURE__ */ (0,l.jsx)(K,{children:/* @__PURE__ */ (0,l.jsxs)(`details`,{children:[/* @__PURE__ */ (0,l.jsxs)(`summary`,{children:[t!==void 0&&/* @__PURE__ */ (0,l.jsxs)(`b`,{children:[t,` · `]}),n.tasks.held(i.length),` `,a&&n.tasks.heldBecause[a],` `,o]}),/* @__PURE__ */ (0,l.jsxs)(`ul`,{children:[i.slice(-20).map(({headline:e,postedAt:t},i)=>/* @__PURE__ */ (0,l.jsxs)(`li`,{children:[e,` `,/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-quiet`,children:n.ago(n.elapsed(r-t))})]},i)),i.length>20&&/* @__PURE__ */ (0,l.jsx)(`li`,{children:n.andMore(i.length-20)})]})]})})}function rs(e){let{sessionId:t,showAll:n,sessions:r}=e,i=O(),{wakes:a,alerts:o}=E(e=>e.board),s=E(e=>e.error),c=e=>n||e===t;return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-troubles`,children:[s!==void 0&&/* @__PURE__ */ (0,l.jsx)(K,{children:`${i.offline} (${s})`}),a.filter(e=>c(e.session)&&at(e)).map(e=>/* @__PURE__ */ (0,l.jsx)(ns,{wakes:e,title:e.session===t?void 0:r[e.session]?.displayTitle??e.session},e.session)),o.filter(e=>n||!e.sessions?.length||e.sessions.some(c)).map(e=>/* @__PURE__ */ (0,l.jsx)(K,{children:cn(e,i)},e.key))]})}function is(){let e=O().tasks;return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-empty`,children:[/* @__PURE__ */ (0,l.jsx)(`h3`,{children:e.empty}),/* @__PURE__ */ (0,l.jsx)(`p`,{children:e.emptyHint}),e.examples.map(e=>/* @__PURE__ */ (0,l.jsx)(G,{children:e},e))]})}function as({sessionId:e,useSessions:t}){let n=E(e=>e.board),r=E(e=>e.now),i=t(e=>e.byId),[a,o]=(0,c.useState)(!1),[s,u]=(0,c.useState)(),d=(0,c.useRef)(),f=rt(a?n.tasks:n.tasks.filter(({session:t})=>t===e),r??0),p=e=>f.find(t=>P(t)===e),m=p(s)??it(f)??p(d.current)??f[0],h=m&&P(m);return d.current=h,/* @__PURE__ */ (0,l.jsxs)(ti,{name:`tasks`,children:[/* @__PURE__ */ (0,l.jsx)(ts,{sessionId:e,tasks:f,showAll:a,onShowAll:o}),/* @__PURE__ */ (0,l.jsx)(rs,{sessionId:e,showAll:a,sessions:i}),m&&r!==void 0?/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-split`,children:[/* @__PURE__ */ (0,l.jsx)(uo,{tasks:f,now:r,selected:P(m),onSelect:u,sessionId:e,sessions:i}),/* @__PURE__ */ (0,l.jsx)(oo,{listed:m,now:r,onUse:()=>u(h)},h)]}):r!==void 0&&/* @__PURE__ */ (0,l.jsx)(is,{})]})}const os=e=>/* @__PURE__ */ (0,l.jsx)(as,{...e},e.sessionId);function ss(e){let[t,n]=(0,c.useState)();return(0,c.useEffect)(()=>{let e=!0;async function t(){let t=await U(`/tmon/status`).catch(e=>({reachable:!1,reason:H(e)}));e&&n(t)}t();let r=setInterval(()=>document.hidden||void t(),1e4);return()=>{e=!1,clearInterval(r)}},[e]),t}function cs({status:e}){let t=O().tmon;return/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-empty`,children:[/* @__PURE__ */ (0,l.jsx)(`h3`,{children:t.down}),/* @__PURE__ */ (0,l.jsx)(`p`,{children:t.about}),/* @__PURE__ */ (0,l.jsxs)(`dl`,{className:`lr-pairs`,children:[/* @__PURE__ */ (0,l.jsx)(`dt`,{children:t.port}),/* @__PURE__ */ (0,l.jsx)(`dd`,{children:e.port||t.noPort}),/* @__PURE__ */ (0,l.jsx)(`dt`,{children:t.reason}),/* @__PURE__ */ (0,l.jsx)(`dd`,{children:e.reason})]}),/* @__PURE__ */ (0,l.jsx)(`p`,{children:t.install}),/* @__PURE__ */ (0,l.jsx)(G,{children:`npm install -g @qiu745/tmon`}),/* @__PURE__ */ (0,l.jsx)(`p`,{children:t.start}),/* @__PURE__ */ (0,l.jsx)(G,{children:`tmon ls`})]})}function ls(){let e=O().tmon,[t,n]=(0,c.useState)(0),r=ss(t),i=r?.reachable?`http://127.0.0.1:${Number(r.port)}/`:void 0;return/* @__PURE__ */ (0,l.jsxs)(ti,{name:`tmon`,children:[/* @__PURE__ */ (0,l.jsxs)(`div`,{className:`lr-toolbar`,children:[/* @__PURE__ */ (0,l.jsx)(`span`,{className:`lr-state`,"data-standing":i?`succeeded`:`cancelled`}),/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-grow`,children:[i?/* @__PURE__ */ (0,l.jsx)(`code`,{children:i}):r?`tmon`:e.checking,r?.version&&/* @__PURE__ */ (0,l.jsxs)(`span`,{className:`lr-quiet`,children:[` · tmon `,r.version]})]}),/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,icon:/* @__PURE__ */ (0,l.jsx)(rn,{size:14}),onClick:()=>n(t+1),children:e.reload}),i&&/* @__PURE__ */ (0,l.jsx)(u.Button,{size:`sm`,icon:/* @__PURE__ */ (0,l.jsx)(nn,{size:14}),onClick:()=>window.open(i,`_blank`,`noopener`),children:e.open})]}),i?/* @__PURE__ */ (0,l.jsx)(`iframe`,{className:`lr-frame`,title:`tmon`,src:i,sandbox:`allow-scripts allow-same-origin allow-forms allow-modals`},t):r&&/* @__PURE__ */ (0,l.jsx)(cs,{status:r})]})}function us(e){let{locale:t}=e.ctx,n=[t.register(`tmon`,{en:w.tmon,zh:re.tmon}),k(e,{name:`conversation.view`,id:`tmon`,order:40,label:()=>t.bind(`tmon`)(`tab`)},ls),k(e,{name:`main`,key:`tmon`},ls)];return()=>n.toReversed().forEach(e=>e())}function ds(e){let t,n=e.feed.subscribe(()=>{e.feed.state().board.features.tmon?t??=A(`the tmon tab`,()=>us(e)):(t?.(),t=void 0)});return()=>{n(),t?.()}}const ec=[`slots`,`locale`];exports.apply=function(e){let t={ctx:e,feed:sr()},n={name:`conversation.view`,id:`longrun-tasks`,order:30,label:()=>D(t).tasks.tab},r={name:`conversation.input.overlay`,id:`dsh-time-watchdog-toast`,order:900},i={name:`settings.section`,id:`dsh-time-watchdog`,order:92,label:()=>D(t).settings.title},a={styles:sa,feed:t.feed.start,"polls of watched jobs":()=>cr(t.feed),"sidebar marks":()=>ia(t),"sidebar tooltips":()=>k(t,{name:`sidebar.session.row.hover`,id:`longrun`},na),"the Tasks tab":()=>k(t,n,os),"the tmon tab":()=>ds(t),cards:()=>k(t,r,le),settings:()=>k(t,i,ci),notifications:()=>rr(t)};for(let[t,n]of Object.entries(a))e.effect(()=>A(t,n))},exports.inject=ec;
return module.exports}});