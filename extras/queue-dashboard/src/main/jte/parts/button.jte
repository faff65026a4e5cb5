@import dev.siding.internal.dashboard.*
@param PageContext context
@param String action
@param String id
@param String label
@param String error = ""
@param String confirm = ""
@if(!context.readOnly())
  <form method="post" action="change" class="change">
    <input type="hidden" name="action" value="${action}">
    <input type="hidden" name="id" value="${id}">
    <input type="hidden" name="error" value="${error}">
    @for(var field : context.formFields().entrySet())
      <input type="hidden" name="${field.getKey().toString()}" value="${field.getValue().toString()}">
    @endfor
    @if(confirm.isEmpty())
      <button>${label}</button>
    @else
      <details><summary>${label}</summary><button class="danger">${confirm}</button></details>
    @endif
  </form>
@endif
