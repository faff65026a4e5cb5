@import dev.siding.*
@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@import java.util.List
@param PageContext context
@param List<QueueInfo> queues
@param List<String> trouble
@param List<Activity> activity
!{List<JobState> states = List.of(JobState.READY, JobState.RUNNING, JobState.SCHEDULED, JobState.BLOCKED, JobState.DEAD);}
@template.parts.layout(context = context, title = "Overview", body = @`
  <p id="stale" class="trouble" role="alert" hidden>The dashboard cannot be reached, so this page is out of date.</p>
  <div id="trouble" data-live data-series="${Format.series(activity)}">
    @for(String cause : trouble)<p class="trouble">${cause}</p>@endfor
  </div>
  <div class="charts">
    <figure><figcaption>Succeeded <small>per second</small></figcaption><div data-chart="1" data-colour="--good" role="img" aria-label="Jobs that succeeded each second, over 30 minutes"></div></figure>
    <figure><figcaption>Failed <small>per second</small></figcaption><div data-chart="2" data-colour="--bad" role="img" aria-label="Attempts that failed each second, over 30 minutes"></div></figure>
    <figure><figcaption>Waiting time <small>mean, in seconds</small></figcaption><div data-chart="3" data-colour="--accent" role="img" aria-label="How long jobs waited to start, over 30 minutes"></div></figure>
  </div>
  <h2>Queues</h2>
  <div id="queues" data-live>
    @if(queues.isEmpty())
      <p class="empty">No jobs have been pushed yet.</p>
    @else
      <table>
        <thead><tr><th>Queue</th>@for(JobState state : states)<th class="number">${Format.state(state)}</th>@endfor<th class="number">Oldest ready</th><td></td></tr></thead>
        <tbody>
        @for(QueueInfo queue : queues)
          <tr>
            <th scope="row">${queue.name()}@if(queue.paused()) <span class="badge blocked">paused</span>@endif</th>
            @for(JobState state : states)
              <td class="number" data-label="${Format.state(state)}">
                @if(queue.count(state) == 0)<span class="zero">0</span>@else<a class="${state == JobState.DEAD ? "bad" : null}" href="${Query.link("jobs", "state", Format.state(state), "queue", queue.name())}">${Format.count(queue, state)}</a>@endif
              </td>
            @endfor
            <td class="number" data-label="Oldest ready">${queue.count(JobState.READY) == 0 ? "–" : Format.duration(queue.longestWait())}</td>
            <td class="actions">@template.parts.button(context = context, action = queue.paused() ? "resume" : "pause", id = queue.name(), label = queue.paused() ? "Resume" : "Pause")</td>
          </tr>
        @endfor
        </tbody>
      </table>
      @if(queues.stream().anyMatch(queue -> states.stream().anyMatch(queue::isCapped)))<p class="note">A count with + is capped: there are at least that many.</p>@endif
    @endif
  </div>
`)
