@import dev.siding.admin.*
@import dev.siding.internal.dashboard.*
@param PageContext context
@param java.util.List<ScheduleInfo> schedules
@template.parts.layout(context = context, title = "Schedules", body = @`
  @if(schedules.isEmpty())
    <p class="empty">No process has declared a schedule.</p>
  @else
    <table>
      <thead><tr><th>Schedule</th><th>When</th><th class="number">Next run</th><th class="number">Last run</th><td></td></tr></thead>
      <tbody>
      @for(ScheduleInfo schedule : schedules)
        <tr>
          <th scope="row">${schedule.name()} <small>${Format.type(schedule.type())}</small></th>
          <td class="wide"><code>${schedule.definition()}</code></td>
          <td class="number" data-label="Next run">@if(schedule.overdue())<span class="badge dead">no worker declares it</span>@else @template.parts.time(at = schedule.next()) @endif</td>
          <td class="number" data-label="Last run">@if(schedule.lastRun().isPresent())<a href="${Query.link("job", "id", schedule.lastJob().get())}">@template.parts.time(at = schedule.lastRun().get())</a>@else never @endif</td>
          <td class="actions">@template.parts.button(context = context, action = "run-now", id = schedule.name(), label = "Run now")</td>
        </tr>
      @endfor
      </tbody>
    </table>
  @endif
`)
