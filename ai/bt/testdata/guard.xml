<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4"
      main_tree_to_execute="Guard">
  <include path="parts/walk.xml"/>
  <BehaviorTree ID="Guard"
                _description="Walks to its post &amp; reports">
    <Sequence name="round">
      <Script code="post := '3;4.5'; laps := 2"/>
      <Repeat num_cycles="{laps}">
        <SubTree ID="Walk"
                 to="{post}"
                 result="{report}"
                 _autoremap="false"/>
      </Repeat>
      <Say message="{report}"
           _skipIf=""/>
      <Delay delay_msec="100">
        <Action ID="Say"
                message="déjà vu"/>
      </Delay>
    </Sequence>
  </BehaviorTree>

  <!-- Description of Node Models (used by Groot) -->
  <TreeNodesModel>
    <SubTree ID="Walk">
      <input_port name="word" default="halt"/>
    </SubTree>
  </TreeNodesModel>

</root>
