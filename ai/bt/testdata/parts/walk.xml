<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <BehaviorTree ID="Walk">
    <Sequence>
      <Go goal="{to}"
          steps=""/>
      <Say message="{word}"/>
      <SetBlackboard value="all quiet"
                     output_key="result"/>
    </Sequence>
  </BehaviorTree>
</root>
