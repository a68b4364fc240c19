<settings>
  <offline>true</offline>
  <interactiveMode>false</interactiveMode>
  <!-- Maven names this folder when it lacks an artifact. -->
  <mirrors>
    <mirror>
      <id>offered</id>
      <mirrorOf>*</mirrorOf>
      <url>file:///opt/packages/maven/repository</url>
    </mirror>
  </mirrors>
</settings>
